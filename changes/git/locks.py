"""The lock files beside a mirror. The kernel frees a lock if its holder dies."""

import fcntl
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO
from weakref import WeakValueDictionary, finalize

USE = "use"  # shared by all that use the mirror, and touched at each use
PURPOSES = ("push", "notes", "fetch", USE)


def lock_path(folder: Path, purpose: str) -> Path:
    return folder.with_suffix(f".{purpose}")


def last_used(folder: Path) -> float:
    with suppress(FileNotFoundError):
        return lock_path(folder, USE).stat().st_mtime
    return 0


def take_lock(folder: Path, purpose: str, how: int = fcntl.LOCK_EX) -> IO[str]:
    """Held until the file is closed, by this process and by any git that was given it."""
    path = lock_path(folder, purpose)
    path.parent.mkdir(parents=True, exist_ok=True)
    while True:
        file = path.open("a+")
        try:
            fcntl.flock(file, how)
        except BaseException:
            file.close()
            raise
        if os.fstat(file.fileno()).st_nlink:
            return file
        file.close()  # it went with its mirror while this waited, and would keep no one out


class Pin:
    """Keeps a mirror from eviction for as long as anything refers to this."""

    def __init__(self, folder: Path) -> None:
        self.file = take_lock(folder, USE, fcntl.LOCK_SH)
        finalize(self, _release, self.file)


def _release(file: IO[str]) -> None:
    with file, suppress(OSError):
        os.utime(file.fileno())


# One a mirror, or hundreds of runs would use up the process's file descriptors.
_pins: WeakValueDictionary[Path, Pin] = WeakValueDictionary()
_sharing = threading.Lock()


def pin(folder: Path) -> Pin:
    with _sharing:
        held = _pins.get(folder)
    if held is None or not os.fstat(held.file.fileno()).st_nlink:
        held = Pin(folder)  # waits for an eviction that is under way
        with _sharing:
            _pins[folder] = held
    os.utime(held.file.fileno())
    return held
