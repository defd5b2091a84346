"""Workspaces as files on disk. A copy is kept after its command, and the next one writes only what differs.

No command can change a copy, since each gets a layer of its own on top. What a copy holds is known only to its
process, so one that a crash left half-written is never used again.
"""

import errno
import os
import stat
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from changes.git.snapshot import EXECUTABLE, LINK, SUBMODULE, Entry, to_name
from changes.layout import folders_of
from changes.workspace import Workspace
from sandbox.scratch import scratch_folder
from tenants.paths import spell
from tenants.problems import Invalid, TooLarge

BLOCK = 4096
MOST_IDLE = 32
IDLE_SECONDS = 3600


class Cancelled(Exception):
    """Before the command could start."""


class Copy:
    def __init__(self, workspace: Workspace) -> None:
        self.repository_id, self.rules = workspace.mirror.repository.id, workspace.policy.rules
        self.files: Mapping[str, Entry] = {}
        self.last_used, self.size = time.time(), 0  # counted as it is written, since a walk would take seconds
        self._holder = ExitStack()
        self.folder = self._holder.enter_context(scratch_folder())

    def update(self, workspace: Workspace, cancelled: Callable[[], bool]) -> None:
        old, new = self.files, workspace.files
        differing = {path for path, _ in old.items() ^ new.items()}
        stale = [path for path in differing if path in old]
        for path in stale:
            with suppress(FileNotFoundError):  # it was too large to be written
                self.size -= _on_disk((self.folder / path).lstat().st_size)
                (Path.rmdir if old[path].mode == SUBMODULE else Path.unlink)(self.folder / path)
        for name in sorted({folder for path in stale for folder in folders_of(path)}, reverse=True):
            with suppress(OSError):  # it holds other files
                (self.folder / name).rmdir()
        fresh = {path: new[path] for path in sorted(differing) if path in new}
        self.size += write_files(workspace, fresh, self.folder, cancelled)
        self.files = new

    def discard(self) -> None:
        self._holder.close()


_idle: list[Copy] = []  # the least recently used first
_lock = threading.Lock()


@contextmanager
def copy_of(workspace: Workspace, cancelled: Callable[[], bool]) -> Iterator[Path]:
    """A copy serves only those under the same rules, so not even a trace of a denied file can be in it."""
    wanted = (workspace.mirror.repository.id, workspace.policy.rules)
    with _lock:
        copy = next((each for each in reversed(_idle) if (each.repository_id, each.rules) == wanted), None)
        if copy:
            _idle.remove(copy)
    if copy is None or not copy.folder.is_dir():  # an operator may delete any cache
        if copy:
            copy.discard()
        copy = Copy(workspace)
    try:
        copy.update(workspace, cancelled)
    except BaseException:
        copy.discard()
        raise
    try:
        yield copy.folder
    finally:
        copy.last_used = time.time()
        with _lock:
            _idle.append(copy)
            surplus = _idle[:-MOST_IDLE]
        for each in surplus:
            drop(each)


def idle_copies() -> list[Copy]:
    with _lock:
        return list(_idle)


def drop(copy: Copy) -> bool:
    """False if a command has taken it meanwhile."""
    with _lock:
        if copy not in _idle:
            return False
        _idle.remove(copy)
    copy.discard()
    return True


def write_files(workspace: Workspace, files: Mapping[str, Entry], root: Path, cancelled: Callable[[], bool]) -> int:
    """Gives the disk that they take.

    Folders come first and nothing is written over, so a forged tree cannot have a file written through a link.
    """
    size, parents = 0, {path.rpartition("/")[0] for path in files} - {""}
    try:
        for name in sorted({folder for parent in parents for folder in (parent, *folders_of(parent))}):
            try:
                (root / name).mkdir()
            except FileExistsError:
                if not stat.S_ISDIR((root / name).lstat().st_mode):
                    raise
        for count, (name, entry) in enumerate(files.items(), 1):
            if not count % 500 and cancelled():
                raise Cancelled
            with suppress(TooLarge):
                _write(f"{root}/{name}", entry.mode, data := workspace.load(name, entry).data)
                size += _on_disk(len(data))
    except FileExistsError:
        raise Invalid("path_clash", "Two of the files have one name, so they cannot be laid out on disk.") from None
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.EINVAL):
            detail = f"{spell(name)[:200]} cannot be laid out on disk ({error.strerror}). Move it, or delete it."
            raise Invalid("invalid_path", detail) from None
        raise
    return size


def _on_disk(length: int) -> int:
    return max(-(-length // BLOCK), 1) * BLOCK


def _write(target: str, mode: int, data: bytes) -> None:
    if mode == SUBMODULE:
        Path(target).mkdir()
    elif mode == LINK:
        if not data or b"\0" in data:
            raise OSError(errno.EINVAL, "It is a link to no possible path")
        Path(target).symlink_to(to_name(data))
    else:
        flags, rights = os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755 if mode == EXECUTABLE else 0o644
        with os.fdopen(os.open(target, flags, rights), "wb") as file:
            file.write(data)
