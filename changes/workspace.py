"""The one door to the code: a commit, plus a change's staged files, minus what one member may not read."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Literal

from changes import text
from changes.git.mirror import Mirror
from changes.git.snapshot import LINK, SUBMODULE, Entry, may_read, readable_files, to_name
from changes.layout import Layout, folders_of
from tenants.paths import Access, PathPolicy, clean_path, is_git_folder, refuse_path, spell
from tenants.problems import Forbidden, Invalid, NotFound, Problem, TooLarge

LARGEST_READ = 256 * 2**20
MOST_LINKS = 40

Kind = Literal["file", "folder", "link", "submodule"]


@dataclass(frozen=True)
class File:
    path: str  # with every link followed
    mode: int
    data: bytes

    @property
    def kind(self) -> Literal["text", "binary", "lfs", "submodule"]:
        if self.mode == SUBMODULE:
            return "submodule"
        if text.is_lfs_pointer(self.data):
            return "lfs"
        return "binary" if text.is_binary(self.data) and not text.is_utf16(self.data) else "text"


@dataclass(frozen=True)
class Staged:
    """What a change lays over its commit. None stands for a file that it deletes or moves away."""

    files: Mapping[str, Entry | None]
    read: Callable[[str], bytes] | None = None


def kind_of(entry: Entry) -> Kind:
    return "link" if entry.mode == LINK else "submodule" if entry.mode == SUBMODULE else "file"


class Workspace:
    def __init__(self, mirror: Mirror, commit: str, policy: PathPolicy, staged: Staged | None = None) -> None:
        self.mirror, self.commit, self.policy = mirror, commit, policy
        self.staged = staged or Staged({})
        self._snapshot = mirror.snapshot(commit)

    def for_another_thread(self) -> "Workspace":
        """The same files, through a mirror of its own."""
        return Workspace(Mirror(self.mirror.repository), self.commit, self.policy, self.staged)

    @cached_property
    def _committed(self) -> Mapping[str, Entry]:
        return readable_files(self._snapshot, self.policy)

    @cached_property
    def files(self) -> Mapping[str, Entry]:
        """Every file that the member may read. A link to a denied path is left out: it spells that path."""
        files, in_order = dict(self._committed), True
        for path, entry in self.staged.files.items():
            if entry and may_read(self.policy, path, entry):
                in_order &= path in files
                files[path] = entry
            else:
                files.pop(path, None)
        for path in [path for path, entry in files.items() if entry.mode == LINK]:
            if not self._link_is_open(path, files):
                del files[path]
        return files if in_order else {path: files[path] for path in sorted(files)}

    def staged_paths(self) -> list[str]:
        return [path for path in self.staged.files if path in self.files]

    def beneath(self, path: str) -> dict[str, Entry]:
        """The readable files in a folder and its subfolders, or the one file of that name."""
        real = self.resolve(path := clean_path(path))
        return self._found(path, real, self._snapshot.beneath(real)) if path else dict(self.files)

    def list_folder(self, path: str) -> dict[str, Kind]:
        real, children = self.resolve(path := clean_path(path)), dict[str, Kind]()
        prefix = f"{real}/" if real else ""
        within = (chain([child], self._snapshot.beneath(child)) for child in self._snapshot.children(real))
        firsts = (name for names in within for name, _ in islice(self._shown(path, real, names), 1))
        for name, entry in self._found(path, real, firsts).items():  # one readable file is enough to show a folder
            child, slash, _ = name[len(prefix) :].partition("/")
            children[prefix + child if child else name] = "folder" if slash else kind_of(entry)
        return children

    def _found(self, path: str, real: str, committed: Iterable[str]) -> dict[str, Entry]:
        """Of these, `real` itself and what is staged beneath it, the readable files in order."""
        staged = (name for name in self.staged.files if not real or name.startswith(f"{real}/"))
        found = dict(self._shown(path, real, sorted([real, *committed, *staged])))
        if real and not found:
            raise self._absent(path, real)
        return found

    def _shown(self, path: str, real: str, names: Iterable[str]) -> Iterator[tuple[str, Entry]]:
        """Those that `files` has, and that are also readable under `path`, which leads to `real`."""
        staged = self.staged.files
        for name in names:
            entry = staged[name] if name in staged else self._committed.get(name)
            if entry and (entry.mode == LINK or name in staged) and not self._is_open(name, entry):
                continue
            if entry and (real == path or self.policy.can_read(path + name[len(real) :])):
                yield name, entry

    def _is_open(self, real: str, entry: Entry) -> bool:
        return real in self.files if entry.mode == LINK else may_read(self.policy, real, entry)

    def read(self, path: str) -> File:
        real = self.locate(path, "read")
        return self.load(real, self.existing(path, real))

    def locate(self, path: str, access: Access, *, follow: bool = True) -> str:
        """Where a path leads, once both it and that place are allowed. The place need not exist."""
        path = clean_path(path)
        if not path:
            raise Invalid("invalid_path", "That is the repository's root. Name a file in it.")
        if not self.policy.allows(access, path):
            raise refuse_path(path, access)
        real = self.resolve(path, follow=follow)
        entry = self.entry(real)
        if (entry and not self._is_open(real, entry)) or not self.policy.allows(access, real):
            raise refuse_path(path, access)
        return real

    def existing(self, path: str, real: str) -> Entry:
        if entry := self.entry(real):
            return entry
        if any(name.startswith(f"{real}/") for name in self.files):
            raise Invalid("is_a_folder", f"{path} is a folder. List it, then name a file in it.")
        raise self._absent(path, real)

    def load(self, path: str, entry: Entry) -> File:
        if entry.mode == SUBMODULE:
            return File(path, entry.mode, b"")
        if self.staged.read and self.staged.files.get(path):
            return File(path, entry.mode, self.staged.read(entry.oid))
        if (size := self.mirror.size(entry.oid)) > LARGEST_READ:
            raise TooLarge("file_too_large", f"The file has {size:,} bytes; {LARGEST_READ:,} can be read.")
        return File(path, entry.mode, self.mirror.read(entry.oid))

    def entry(self, path: str) -> Entry | None:
        """Takes no notice of rights: only for a path that `locate` gave."""
        staged = self.staged.files
        return staged[path] if path in staged else self._snapshot.files.get(path)

    def every_path(self) -> Iterator[str]:
        """Hidden ones too, to find clashes with. Never to be shown."""
        staged = self.staged.files
        yield from (path for path in self._snapshot.files if path not in staged)
        yield from (path for path, entry in staged.items() if entry)

    def layout_near(self, paths: Iterable[str], without: Collection[str]) -> Layout:
        """Whatever they could clash with, hidden or not. Never to be shown."""
        layout = self._snapshot.layout_near(paths, {*without, *self.staged.files})
        for path, entry in self.staged.files.items():
            if entry and path not in without:
                layout.add(path)
        return layout

    def resolve(self, path: str, *, follow: bool = True) -> str:
        """Follows links inside the tree, and finds names that differ only in how Unicode spells them."""
        waiting, real, links = deque(path.split("/")), "", 0
        while waiting:
            name = waiting.popleft()
            if name == ".." and not real:
                raise _leads_out(path)
            if name in ("", ".", ".."):
                real = real.rpartition("/")[0] if name == ".." else real
                continue
            here = self._as_stored(f"{real}/{name}" if real else name)
            entry = self.entry(here)
            if not entry or entry.mode != LINK or not (waiting or follow):
                real = here
                continue
            if not self.policy.can_read(here):
                raise refuse_path(path, "read")
            if (links := links + 1) > MOST_LINKS:
                raise Invalid("link_loop", f"{path} leads through links that go round in a circle.")
            target = to_name(self.load(here, entry).data)
            if target.startswith("/") or is_git_folder(target):
                raise _leads_out(path)
            waiting.extendleft(reversed(target.split("/")))
        return real

    def _as_stored(self, path: str) -> str:
        if path.isascii() or self.entry(path) or path in self._snapshot.folders:
            return path
        staged = (name for file in self.staged.files for name in (file, *folders_of(file)))
        twins = {*self._snapshot.by_spelling.get(spell(path), ())}
        twins.update(name for name in staged if spell(name) == spell(path))
        return twins.pop() if len(twins) == 1 else path

    def _link_is_open(self, path: str, files: Mapping[str, Entry]) -> bool:
        try:
            real = self.resolve(path)
        except Problem as problem:
            return problem.code != "path_denied"
        if not real or real in files or (self.policy.can_read(real) and self.policy.can_read(f"{real}/")):
            return True
        return any(name.startswith(f"{real}/") for name in files)

    def _absent(self, path: str, real: str) -> Problem:
        """Rests on the rules and on readable files alone, so it tells nothing of what is hidden."""
        if not all(self.policy.can_read(name) for name in (path, f"{path}/", f"{real}/")):
            return refuse_path(path, "read")
        name = spell(real).rpartition("/")[2].lower()
        alike = [spell(other) for other in self.files if spell(other).rpartition("/")[2].lower() == name]
        advice = f"Did you mean {', '.join(alike[:3])}?" if alike else "List its folder to see what is there."
        return NotFound("path_not_found", f"{path} does not exist. {advice}")


def _leads_out(path: str) -> Forbidden:
    return Forbidden("path_outside_repository", f"{path} is refused: it links to outside the repository.")
