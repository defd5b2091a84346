"""Git trees of a clone, patched and compared in a scratch repository. The clone is only read."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pygit2

from changes.git.command import run_git
from sandbox.scratch import NEVER_NEW
from tenants.paths import is_git_folder
from tenants.problems import Conflict, Invalid

Files = dict[str, str]  # by path, its mode and its id with a space between
BRANCH = "main"
_SUBMODULE = "160000"
_AS_STORED = "* -text -filter -ident -working-tree-encoding\n"
_NOBODY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Countersign"), ("EMAIL", "eval@countersign.invalid"), ("DATE", "946684800 +0000"))
}


class GitFailed(Conflict):
    pass


def find_clone(clones: Path, repo: str) -> Path:
    usual = repo.replace("/", "__")
    for path in (clones / name for name in (usual, repo, repo.rpartition("/")[2])):
        if (path / ".git").exists() or (path / "objects").is_dir():
            check_whole(path)
            return path.resolve()
    raise Invalid("no_clone", f"{clones} has no clone of {repo}. Make one with: git clone URL {clones / usual}")


@cache
def check_whole(clone: Path) -> None:
    """A partial clone fetches files as they are needed, and nothing is fetched here. Its mark can outlast any lack."""
    missing = ["rev-list", "--quiet", "--objects", "--all", "--missing=print"]
    if any(_objects_of(clone).glob("pack/*.promisor")) and run_git(missing, folder=clone, timeout=600).output:
        raise Invalid("no_clone", f"{clone} is a partial clone, which lacks files. Clone it again without --filter.")


def _objects_of(clone: Path) -> Path:
    try:
        folder = Path(pygit2.Repository(clone, pygit2.enums.RepositoryOpenFlag.NO_SEARCH).path)
    except pygit2.GitError as error:
        raise Invalid("no_clone", f"{clone} cannot be read as a git repository: {error}") from None
    shared = folder / "commondir"  # a linked work tree's
    return (folder / shared.read_text().strip() if shared.exists() else folder) / "objects"


def _listed(names: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)


def _names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


class Trees:
    """Threads may share it."""

    def __init__(self, clone: Path, folder: Path) -> None:
        self._folder, objects = folder, _objects_of(clone)
        pygit2.init_repository(folder, bare=True)
        (folder / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        (folder / "info/attributes").write_text(_AS_STORED)
        (folder / "info/exclude").write_text(NEVER_NEW)
        (folder / "all-binary").write_text("* -diff\n")

    def _git(self, *arguments: str | Path, given: bytes = b"", index: Path | None = None, worst: int = 0) -> bytes:
        environment = {"GIT_DIR": str(self._folder), "GIT_INDEX_FILE": str(index or "index"), **_NOBODY}
        result = run_git([*map(str, arguments)], folder=self._folder, environment=environment, timeout=600, given=given)
        if not 0 <= result.status <= worst:
            raise GitFailed("git_failed", " ".join(result.errors.split())[:500])
        return result.output

    @contextmanager
    def _index(self, files: Mapping[str, str]) -> Iterator[Path]:
        """A later file displaces an earlier one that stands where it needs a folder."""
        with TemporaryDirectory(dir=self._folder) as name:
            rows = _listed(f"{entry}\t{path}" for path, entry in files.items())
            self._git("update-index", "--add", "--replace", "-z", "--index-info", given=rows, index=Path(name, "index"))
            yield Path(name, "index")

    def _tree(self, files: Mapping[str, str]) -> str:
        with self._index(files) as index:
            return self._git("write-tree", index=index).decode().strip()

    def _staged(self, index: Path) -> Files:
        rows = (row.partition("\t") for row in _names(self._git("ls-files", "--stage", "-z", index=index)))
        return {path: facts.rpartition(" ")[0] for facts, _, path in rows}

    def at(self, commit: str) -> Files:
        rows = (row.partition("\t") for row in _names(self._git("ls-tree", "-r", "-z", f"{commit}^{{commit}}")))
        return {path: " ".join(facts.split()[::2]) for facts, _, path in rows}

    def apply(self, files: Files, patch: str | bytes) -> Files:
        if not patch.strip():
            return files
        with self._index(files) as index:
            whole = (patch if isinstance(patch, bytes) else patch.encode(errors="replace")) + b"\n"  # some lack it
            self._git("apply", "--cached", "--whitespace=nowarn", given=whole, index=index)
            return self._staged(index)

    def diff(self, before: Files, after: Files) -> str:
        """JSON holds only Unicode, so a patch with other bytes in it takes git's binary form."""
        command = ("diff-tree", "-p", "--binary", "--no-renames", self._tree(before), self._tree(after))
        try:
            return self._git(*command).decode()
        except UnicodeError:
            return self._git("-c", f"core.attributesFile={self._folder / 'all-binary'}", *command).decode()

    def write(self, files: Files, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        with self._index(files) as index:
            self._git(f"--work-tree={folder}", "checkout-index", "--all", index=index)

    def publish(self, files: Files, folder: Path) -> None:
        """Makes a repository of one commit, with no object from before it or after."""
        commit = self._git("commit-tree", "-m", "Start", self._tree(files)).decode().strip()
        pygit2.init_repository(folder, bare=True, initial_head=BRANCH)
        self._git("push", "--quiet", folder, f"{commit}:refs/heads/{BRANCH}")

    def read(self, folder: Path, before: Files, is_given: Callable[[str], bool]) -> Files:
        """What a command left, less new files that are ignored or were given to it.

        Git is handed the paths, and never looks about: it would obey a repository that the command had planted.
        """
        present = set(_walk(folder))
        new = {path for path in present - before.keys() if not is_given(path)}
        tree, asked = f"--work-tree={folder}", _listed(f"./{path}" for path in new)
        ignored = _names(self._git(tree, "check-ignore", "--no-index", "--stdin", "-z", given=asked, worst=1))
        kept = (present & before.keys()) | (new - {path.removeprefix("./") for path in ignored})
        submodules = {path: entry for path, entry in before.items() if entry.startswith(_SUBMODULE)}
        with self._index(submodules) as index:
            self._git(tree, "update-index", "--add", "--replace", "-z", "--stdin", given=_listed(kept), index=index)
            return self._staged(index)


def _walk(folder: Path) -> Iterator[str]:
    """Its files and links. Anything else is removed, since git would wait for ever on a pipe named .gitignore."""
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        for entry in list(os.scandir(folder / prefix)):
            mode = entry.stat(follow_symlinks=False).st_mode
            if is_git_folder(entry.name):
                continue
            if stat.S_ISDIR(mode):
                waiting.append(f"{prefix}{entry.name}/")
            elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
                yield prefix + entry.name
            else:
                Path(entry.path).unlink()


def changed(before: Files, after: Files) -> set[str]:
    return {path for path, _ in before.items() ^ after.items()}


def taking(files: Files, paths: Iterable[str], source: Files) -> Files:
    """`files`, with those paths as `source` has them or lacks them."""
    taken = set(paths)
    kept = {path: entry for path, entry in files.items() if path not in taken}
    return kept | {path: entry for path, entry in source.items() if path in taken}
