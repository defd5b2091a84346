"""This machine's bare copy of a repository. It can be deleted at any time, and is fetched again."""

import shutil
import time
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import pygit2
from django.conf import settings
from pygit2.enums import AttrCheck, DeltaStatus, DiffFind

from changes.git.command import run_git
from changes.git.locks import pin, take_lock
from changes.git.origin import Origin, explain
from changes.git.snapshot import Snapshot, Walker, to_name, to_raw
from tenants.models import Repository
from tenants.problems import Conflict, Invalid, NotFound

FETCH_TIMEOUT = 900
FRESH_FOR = 30
STAMP = "fetched"  # a file that only a whole mirror has
LONGEST_REFERENCE = 255  # git keeps a reference in a file of its name
NO_COMMIT = ""  # the base of a repository that has no commits yet
_FETCHING = "countersign-fetching"
# No garbage collection: an open change may rest on a commit that the origin has dropped.
_FETCH = ("fetch", "--quiet", "--update-shallow", "--no-auto-gc", "--no-write-fetch-head")


def _is_valid(reference: str) -> bool:
    return len(reference.encode()) <= LONGEST_REFERENCE and pygit2.reference_is_valid_name(reference)


def check_branch_name(name: str) -> str:
    if name.startswith(("-", "refs/")) or name in ("HEAD", "@") or not _is_valid(f"refs/heads/{name}"):
        raise Invalid("invalid_branch", f"{name!r} cannot name a branch. Use a name like agent/fix-rounding.")
    return name


@lru_cache(maxsize=8)
def _walker(folder: Path) -> Walker:
    return Walker()


@lru_cache(maxsize=16)
def _snapshot(folder: Path, commit: str) -> Snapshot:
    if commit == NO_COMMIT:
        return Snapshot({})
    return Snapshot(_walker(folder).files_of(pygit2.Repository(folder), commit))


@lru_cache(maxsize=256)
def _renames(folder: Path, old: str, new: str) -> tuple[tuple[str, str], ...]:
    diff = pygit2.Repository(folder).diff(old, new)
    diff.find_similar(DiffFind.FIND_RENAMES)
    moved = (delta for delta in diff.deltas if delta.status == DeltaStatus.RENAMED)
    return tuple((to_name(d.old_file.raw_path), to_name(d.new_file.raw_path)) for d in moved if d.old_file.size)


class Mirror:
    """Not to be shared between threads. Once used, it keeps its folder from eviction for as long as it lives."""

    def __init__(self, repository: Repository) -> None:
        self.repository, self.origin = repository, Origin(repository)
        self.place: Path = settings.DATA_DIR / "mirrors" / repository.tenant_id / f"{repository.id}.git"

    @cached_property
    def folder(self) -> Path:
        self._pin = pin(self.place)
        return self.place

    @cached_property
    def git(self) -> pygit2.Repository:
        if not self._stamp.exists():
            self.fetch()
        return pygit2.Repository(self.folder)

    @cached_property
    def _stamp(self) -> Path:
        return self.folder / STAMP

    def lock(self, purpose: str) -> IO[str]:
        """Held against other threads and processes until it is closed."""
        return take_lock(self.folder, purpose)

    def fetch(self) -> None:
        with self.lock("fetch") as lock:
            if not self._stamp.exists():
                shutil.rmtree(self.folder, ignore_errors=True)
                pygit2.init_repository(self.folder, bare=True)
                vars(self).pop("git", None)
            for stale in (*self.folder.glob("*.lock"), *self.folder.glob("refs/**/*.lock")):
                stale.unlink()  # left by a git that was killed
            refs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
            (self.folder / _FETCHING).touch()
            result = self.origin.run([*_FETCH, "--prune"], refs, folder=self.folder, timeout=FETCH_TIMEOUT, lock=lock)
            if result.status:
                raise explain(result)
            self._stamp.touch()
            (self.folder / _FETCHING).unlink()

    def refresh(self) -> None:
        """Fetches, unless that takes the network and was done a moment ago."""
        recent = self._stamp.exists() and time.time() - self._stamp.stat().st_mtime < FRESH_FOR
        if self.origin.address.is_local or not recent:
            self.fetch()

    def discard(self) -> None:
        with self.lock("fetch"):
            shutil.rmtree(self.folder, ignore_errors=True)

    def origin_head(self) -> str:
        """The branch that the origin's HEAD names, which need not exist; "" if it names none."""
        with TemporaryDirectory(prefix="countersign-head-") as name:
            scratch = Path(name)
            result = self.origin.run(["ls-remote", "--symref"], ["HEAD"], folder=scratch, timeout=30)
            if result.status:
                raise explain(result)
            if result.output.startswith(b"ref: refs/heads/"):
                return result.output.split(b"\t")[0].removeprefix(b"ref: refs/heads/").decode(errors="replace")
            self.fetch()
            if self.branches():
                return ""
            # Only a clone is told the name of a branch that has no commits yet.
            if self.origin.run(["clone", "--quiet", "--bare"], ["empty"], folder=scratch, timeout=30).status:
                return ""
            return (scratch / "empty" / "HEAD").read_text().strip().removeprefix("ref: refs/heads/")

    def branches(self) -> dict[str, str]:
        names = sorted(name.decode(errors="replace") for name in self.git.raw_listall_branches())
        return {name: tip for name in names if (tip := self.tip(name))}

    def tip(self, branch: str) -> str:
        return self._peel(f"refs/heads/{branch}")

    def resolve(self, ref: str) -> str:
        """A branch, tag or commit id, and no other revision syntax: `main:secrets` would name a subtree."""
        commit = self.tip(ref) or self._peel(f"refs/tags/{ref}")
        if not commit and len(ref) == 40 and set(ref) <= set("0123456789abcdef") and self.has(ref):
            commit = ref
        if not commit:
            raise NotFound("ref_not_found", f"No branch, tag or full commit id {ref!r} is in this repository.")
        return commit

    def _peel(self, name: str) -> str:
        reference = self.git.references.get(name) if _is_valid(name) else None
        target = reference.peel() if reference else None
        return str(target.id) if isinstance(target, pygit2.Commit) else NO_COMMIT

    def has(self, commit: str) -> bool:
        return isinstance(self.git.get(commit), pygit2.Commit)

    def contains(self, branch: str, commit: str) -> bool:
        tip = self.tip(branch)
        return bool(tip) and self.has(commit) and (tip == commit or self.git.descendant_of(tip, commit))

    def holds_dropped(self, commits: Iterable[str]) -> bool:
        """Whether it has one of them that no branch or tag leads to."""
        held = [commit for commit in commits if self.has(commit)]
        result = run_git(["rev-list", "--max-count=1", *held, "--not", "--all"], folder=self.folder)
        return bool(result.status or result.output)

    def _has_whole(self, commit: str) -> bool:
        """A fetch that is under way, or was killed, may have written a commit and not yet its files."""
        if not self.has(commit):
            return False
        walk_objects = ["rev-list", "--quiet", "--objects", commit, "--not", "--all"]
        return not (self.folder / _FETCHING).exists() or not run_git(walk_objects, folder=self.folder).status

    def _need(self, commit: str) -> None:
        if commit == NO_COMMIT or (self._stamp.exists() and self._has_whole(commit)):
            return
        self.fetch()
        if not self.has(commit):  # a host may keep a dropped commit for a while, and give it to who names it
            with self.lock("fetch") as lock:
                (self.folder / _FETCHING).touch()
                self.origin.run(_FETCH, [commit], folder=self.folder, timeout=FETCH_TIMEOUT, lock=lock)
        if not self.has(commit):
            raise Conflict("base_gone", f"The repository no longer has commit {commit[:12]}. Start a new session.")

    def snapshot(self, commit: str) -> Snapshot:
        self._need(commit)
        return _snapshot(self.folder, commit)

    def renames(self, old: str, new: str) -> tuple[tuple[str, str], ...]:
        if not old or not new or old == new:
            return ()
        self._need(old)
        self._need(new)
        return _renames(self.folder, old, new)

    def subject(self, commit: str) -> str:
        return self.git[commit].peel(pygit2.Commit).raw_message.decode(errors="replace").strip().partition("\n")[0]

    def parent(self, commit: str) -> str:
        return next(map(str, self.git[commit].peel(pygit2.Commit).parent_ids), NO_COMMIT)

    def size(self, oid: str) -> int:
        return self.git.odb.read_header(oid)[1]

    def read(self, oid: str) -> bytes:
        return self.git.odb.read(oid)[1]

    def tracks_in_lfs(self, commit: str, path: str) -> bool:
        if commit == NO_COMMIT:
            return False
        flags = AttrCheck.INCLUDE_COMMIT | AttrCheck.INDEX_ONLY | AttrCheck.NO_SYSTEM
        return self.git.get_attr(to_raw(path), "filter", flags, commit) == "lfs"
