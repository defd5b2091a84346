"""A commit's files as a flat table. Names are text in which undecodable bytes are lone surrogates."""

from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode

from changes.layout import Layout, folders_of
from tenants.paths import PathPolicy, fold, is_git_folder, spell

REGULAR, EXECUTABLE = int(FileMode.BLOB), int(FileMode.BLOB_EXECUTABLE)
LINK, SUBMODULE = int(FileMode.LINK), int(FileMode.COMMIT)


class Entry(NamedTuple):
    mode: int
    oid: str


_Folder = tuple[str, pygit2.Oid]  # its path with a slash, and its tree
_Listing = tuple[list[tuple[str, Entry]], list[_Folder]]


def to_name(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def to_raw(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


class Walker:
    """Lists one repository's commits. It reads only the folders that differ from those of the last."""

    def __init__(self) -> None:
        self._known: dict[_Folder, _Listing] = {}

    def files_of(self, git: pygit2.Repository, commit: str) -> dict[str, Entry]:
        waiting, known, listed = [("", git[commit].peel(pygit2.Tree).id)], self._known, dict[_Folder, _Listing]()
        while waiting:
            folder = waiting.pop()
            listed[folder] = known.get(folder) or _list(git, *folder)
            waiting += listed[folder][1]
        self._known = listed
        return dict(sorted(file for files, _ in listed.values() for file in files))


def _list(git: pygit2.Repository, prefix: str, id: pygit2.Oid) -> _Listing:
    """Leaves out names that no checkout could hold, such as `..`, which only a forged tree has."""
    files, folders = [], []
    for item in git[id].peel(pygit2.Tree):
        name = to_name(item.raw_name or b"")
        if name in ("", ".", "..") or "/" in name or is_git_folder(name):
            continue
        if isinstance(item, pygit2.Tree):
            folders.append((f"{prefix}{name}/", item.id))
        else:
            files.append((prefix + name, Entry(int(item.filemode), str(item.id))))
    return files, folders


class Snapshot:
    def __init__(self, files: Mapping[str, Entry]) -> None:
        self.files = files  # in order of path
        self._paths = list(files)

    def beneath(self, folder: str) -> Iterator[str]:
        """The files in it and its subfolders."""
        return map(self._paths.__getitem__, self._span(folder))

    def children(self, folder: str) -> Iterator[str]:
        """The files and folders that are directly in it."""
        span, start = self._span(folder), len(folder) + bool(folder)
        at = span.start
        while at < span.stop:
            path = self._paths[at]
            yield (child := path[:start] + path[start:].partition("/")[0])
            at = at + 1 if child == path else self._span(child).stop

    def _span(self, folder: str) -> range:
        if not folder:
            return range(len(self._paths))
        return range(bisect_left(self._paths, f"{folder}/"), bisect_left(self._paths, f"{folder}0"))  # 0 follows /

    def layout_near(self, paths: Iterable[str], without: Container[str]) -> Layout:
        """It has only the files that these paths could clash with, so its cost does not grow with the commit."""
        folded = {fold(name) for path in paths for name in (path, *folders_of(path))}
        near = list[str]()
        for name in {twin for each in folded for twin in (each, *self._by_fold.get(each, ()))}:
            near += [name] * (name in self.files and name not in without)
            near += islice((path for path in self.beneath(name) if path not in without), 1)
        return Layout(sorted(near))

    @cached_property
    def _by_fold(self) -> dict[str, list[str]]:
        """Files and folders whose names folding changes."""
        found: dict[str, list[str]] = {}
        for name in (*self.files, *self.folders):
            if (folded := fold(name)) != name:
                found.setdefault(folded, []).append(name)
        return found

    @cached_property
    def folders(self) -> frozenset[str]:
        nearest = {path.rpartition("/")[0] for path in self.files} - {""}
        return frozenset(folder for each in nearest for folder in (each, *folders_of(each)))

    @cached_property
    def by_spelling(self) -> dict[str, list[str]]:
        """Files and folders whose names are not as one would type them."""
        found: dict[str, list[str]] = {}
        for name in (*self.files, *self.folders):
            if not name.isascii():
                found.setdefault(spell(name), []).append(name)
        return found


@lru_cache(maxsize=32)
def readable_files(snapshot: Snapshot, policy: PathPolicy) -> Mapping[str, Entry]:
    return {path: entry for path, entry in snapshot.files.items() if may_read(policy, path, entry)}


def may_read(policy: PathPolicy, path: str, entry: Entry) -> bool:
    return policy.can_read(f"{path}/" if entry.mode == SUBMODULE else path)
