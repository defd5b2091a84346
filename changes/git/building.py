"""Builds a commit on a branch's tip, from files as they were and as they should become."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import pygit2
from pygit2.enums import FileMode, ObjectType

from audit.verifier import commits
from changes.conflicts import LABELS, marker_size
from changes.git.command import run_git
from changes.git.mirror import Mirror
from changes.git.snapshot import LINK, SUBMODULE, Entry, to_name, to_raw
from changes.hunks import ABSENT, Version
from tenants.paths import spell
from tenants.problems import Conflict

NOTHING = Entry(ABSENT, "0" * 40)


class Difference(NamedTuple):
    path: str
    old: Entry
    new: Entry


class Overlap(Exception):
    """Another commit changed the same lines, or took the same paths."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted(set(map(spell, paths)))


@dataclass(frozen=True)
class Author:
    name: str
    email: str
    time: int


def entry_of(version: Version) -> Entry:
    return NOTHING if version.mode == ABSENT else Entry(version.mode, str(pygit2.hash(version.data)))


def diff_hash(differences: Iterable[Difference]) -> str:
    rows = ((to_raw(path), f"{old.mode:06o} {new.mode:06o} {old.oid} {new.oid}") for path, old, new in differences)
    return commits.diff_hash(rows)


def differences_between(mirror: Mirror, parent: str, commit: str) -> list[Difference]:
    old, new = mirror.snapshot(parent).files, mirror.snapshot(commit).files
    paths = sorted({path for path, _ in old.items() ^ new.items()})
    return [Difference(path, old.get(path, NOTHING), new.get(path, NOTHING)) for path in paths]


def version_at(mirror: Mirror, commit: str, path: str) -> Version:
    entry = mirror.snapshot(commit).files.get(path)
    if entry is None:
        return Version(path)
    return Version(path, entry.mode, b"" if entry.mode == SUBMODULE else mirror.read(entry.oid))


def merge(base: Version, ours: Version, theirs: Version) -> Version | None:
    """Carries the step from `base` to `ours` over to `theirs`, line by line. None if they overlap."""
    if theirs == base:
        return ours
    if (theirs.mode, theirs.data) == (ours.mode, ours.data):
        return ours
    if {base.mode, ours.mode, theirs.mode} & {ABSENT, LINK, SUBMODULE}:
        return None
    mode = theirs.mode if ours.mode == base.mode else ours.mode
    if base.data in (ours.data, theirs.data):
        return Version(ours.path, mode, theirs.data if ours.data == base.data else ours.data)
    data = merge_lines(base.data, ours.data, theirs.data, overlaps="refuse")
    return None if data is None else Version(ours.path, mode, data)


def merge_lines(
    base: bytes, ours: bytes, theirs: bytes, *, overlaps: Literal["refuse", "theirs", "mark"]
) -> bytes | None:
    options = ["--theirs"] if overlaps == "theirs" else [f"--marker-size={marker_size(ours, theirs)}"]
    with TemporaryDirectory(prefix="countersign-merge-") as name:
        for label, data in zip(LABELS, (ours, base, theirs), strict=True):
            (Path(name) / label).write_bytes(data)
        result = run_git(["merge-file", "--stdout", "--quiet", *options, *LABELS], folder=Path(name))
    if overlaps == "refuse" and result.status:
        return None
    if not 0 <= result.status <= 127:  # up to there, it is the number of conflicts
        raise RuntimeError(f"git merge-file failed: {result.errors}")
    return result.output


def patch_between(mirror: Mirror, before: Iterable[Version], after: Iterable[Version]) -> bytes:
    git = mirror.git

    def tree(versions: Iterable[Version]) -> str:
        files = {v.path: Entry(v.mode, str(git.create_blob(v.data))) for v in versions if v.mode != ABSENT}
        return _write_tree(git, None, files) or str(git.TreeBuilder().write())

    options = ["--patch", "--binary", "--find-renames", "--no-ext-diff", "--no-textconv"]
    result = run_git(["diff-tree", "-r", *options, tree(before), tree(after)], folder=mirror.folder)
    if result.status:
        raise RuntimeError(f"git diff-tree failed: {result.errors}")
    return result.output


def build_commit(
    mirror: Mirror,
    parent: str,
    steps: Sequence[tuple[Version, Version]],
    message: str,
    author: Author,
    sign: Callable[[str], str],
) -> tuple[str, list[Difference]]:
    """Returns the new signed commit, which no branch names yet, and how it differs from `parent`."""
    files = mirror.snapshot(parent).files
    wanted = _merge_steps(mirror, parent, steps)
    wanted = {path: entry for path, entry in wanted.items() if files.get(path, NOTHING) != entry}
    if not wanted:
        raise Conflict("nothing_to_commit", "The branch already has exactly these contents, so nothing was pushed.")
    git = mirror.git
    old_tree = git[parent].peel(pygit2.Tree) if parent else git[git.TreeBuilder().write()].peel(pygit2.Tree)
    new_tree = git[_write_tree(git, old_tree, wanted) or git.TreeBuilder().write()].peel(pygit2.Tree)
    touched = {to_name(delta.new_file.raw_path) for delta in old_tree.diff_to_tree(new_tree).deltas}
    if touched != set(wanted):
        raise RuntimeError("The new tree differs from its parent in other paths than the accepted ones.")
    signature = pygit2.Signature(author.name, author.email, author.time, 0)
    unsigned = git.create_commit_string(
        signature, signature, f"{message.strip()}\n", new_tree.id, [parent] * bool(parent)
    )
    commit = git.create_commit_with_signature(str(unsigned), sign(str(unsigned)))
    return str(commit), [Difference(path, files.get(path, NOTHING), wanted[path]) for path in sorted(wanted)]


def _merge_steps(mirror: Mirror, parent: str, steps: Sequence[tuple[Version, Version]]) -> dict[str, Entry]:
    files = mirror.snapshot(parent).files
    results: list[Version] = []
    left: set[str] = set()  # paths whose present file each step takes over
    overlaps: list[str] = []
    for before, after in steps:
        theirs = version_at(mirror, parent, before.path) if before.mode != ABSENT else before
        merged = merge(before, after, theirs)
        if merged is None:
            overlaps.append(before.path)
            continue
        results.append(merged)
        if theirs.mode != ABSENT:
            left.add(before.path)

    wanted = dict.fromkeys(left, NOTHING)
    present = [version for version in results if version.mode != ABSENT]
    staying = {version.path for version in present} & left
    layout = mirror.snapshot(parent).layout_near((version.path for version in present), without=left - staying)
    for version in present:
        entry = Entry(version.mode, str(mirror.git.create_blob(version.data)))
        if version.path not in staying and files.get(version.path) != entry and layout.clash(version.path):
            overlaps.append(version.path)
        layout.add(version.path)
        wanted[version.path] = entry
    if overlaps:
        raise Overlap(overlaps)
    return wanted


def _write_tree(git: pygit2.Repository, tree: pygit2.Tree | None, wanted: Mapping[str, Entry]) -> str | None:
    """Rewrites only the folders on the way to a change. None for a folder that is left empty.

    It writes the bytes itself because pygit2's tree builder cannot take a name that is not UTF-8.
    """
    items = {to_name(item.raw_name or b""): Entry(int(item.filemode), str(item.id)) for item in tree or ()}
    beneath: dict[str, dict[str, Entry]] = {}
    for path, entry in wanted.items():
        name, _, rest = path.partition("/")
        if rest:
            beneath.setdefault(name, {})[rest] = entry
    subtrees = {}
    for name, changes in beneath.items():
        old = items.pop(name, NOTHING)
        subtree = git[old.oid].peel(pygit2.Tree) if old.mode == FileMode.TREE else None
        if oid := _write_tree(git, subtree, changes):
            subtrees[name] = Entry(int(FileMode.TREE), oid)
    items |= {path: entry for path, entry in wanted.items() if "/" not in path} | subtrees
    rows = sorted(  # git orders a folder as if its name ended in a slash
        (
            to_raw(name) + b"/" * (mode == FileMode.TREE),
            b"%o %b\0" % (mode, to_raw(name)) + bytes.fromhex(oid),
        )
        for name, (mode, oid) in items.items()
        if mode != ABSENT
    )
    return str(git.odb.write(ObjectType.TREE, b"".join(row for _, row in rows))) if rows else None
