"""Keeps this machine's copies and environments under a cap, by removing the least recently used."""

import fcntl
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from changes.git.eviction import disk_used
from changes.git.locks import USE, last_used, lock_path, take_lock
from sandbox import copies
from sandbox.cgroups import clear_abandoned_groups
from sandbox.environments import BUILD, SIZE, environments_root
from sandbox.models import Setup
from sandbox.scratch import clear_abandoned_copies, scratch_folder, scratch_root
from tenants.models import Repository
from tenants.scoping import across_tenants


def evict_sandbox_caches(room: int) -> int:
    """Gives the bytes that remain, which is more than `room` only if commands are using them."""
    clear_abandoned_copies()
    clear_abandoned_groups()
    _remove_unwanted()
    idle, environments = copies.idle_copies(), _environments()
    kept: list[tuple[float, int, Callable[[], bool]]] = [
        *((copy.last_used, copy.size, partial(copies.drop, copy)) for copy in idle),
        *((last_used(folder), _size(folder), partial(_remove, folder)) for folder in environments),
    ]
    busy = set(scratch_root().iterdir()) - {copy.folder.parent for copy in idle}
    used = sum(map(disk_used, busy)) + sum(size for _, size, _ in kept)
    for _, size, evict in sorted(kept, key=lambda each: each[0]):
        if used > room and evict():
            used -= size
    return used


def _remove_unwanted() -> None:
    idle, environments = copies.idle_copies(), _environments()
    if not idle and not environments:
        return
    with across_tenants():
        connected = Repository.objects.in_bulk([copy.repository_id for copy in idle])
        set_up = set(Setup.objects.values_list("repository", flat=True))
    for copy in idle:
        if copy.repository_id not in connected or time.time() - copy.last_used > copies.IDLE_SECONDS:
            copies.drop(copy)
    for folder in environments:
        if folder.parent.name not in set_up or not folder.exists():
            _remove(folder)


def _environments() -> set[Path]:
    """With those that failed, of which only the locks are left."""
    return {path.with_suffix("") for path in environments_root().glob("*/*/*")}


def _size(folder: Path) -> int:
    with suppress(FileNotFoundError):
        return int((folder / SIZE).read_text())
    return 0


def _remove(folder: Path) -> bool:
    """It is moved away first, so that a half-removed environment is never taken for whole."""
    with suppress(BlockingIOError), scratch_folder() as bin, take_lock(folder, USE, fcntl.LOCK_EX | fcntl.LOCK_NB):
        with suppress(FileNotFoundError):
            folder.rename(bin / "evicted")
        for purpose in (BUILD, USE):
            lock_path(folder, purpose).unlink(missing_ok=True)
        return True
    return False
