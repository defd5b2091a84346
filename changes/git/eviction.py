"""Removes this machine's mirrors: those of disconnected repositories, and the least recently used over a cap."""

import fcntl
import gc
import logging
import os
import shutil
import time
from contextlib import ExitStack, suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from changes.git.locks import PURPOSES, USE, last_used, lock_path, take_lock
from changes.git.mirror import NO_COMMIT, STAMP, Mirror
from changes.models import Change, ChangedFile
from tenants.models import Repository
from tenants.problems import Problem
from tenants.scoping import across_tenants, tenant_scope

IDLE_SECONDS = 60  # a request fetches first and reads later, under a database lock that must not wait for a fetch
EMPTY_CHANGES_COUNT_FOR = timedelta(days=7)
logger = logging.getLogger(__name__)


def disk_used(folder: Path) -> int:
    total = 0
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            with suppress(OSError):  # it is in use, and has changed
                total += os.lstat(f"{parent}/{name}").st_blocks * 512
    return total


def evict_mirrors(room: int) -> None:
    """Goes over `room` bytes before it would remove a mirror that is in use, or that cannot be fetched again."""
    folders = {path.with_suffix(".git") for path in settings.DATA_DIR.glob("mirrors/*/*.*")}
    with across_tenants():
        connected = Repository.objects.in_bulk([folder.stem for folder in folders])
    for folder in folders:
        if folder.stem not in connected:
            _remove(folder)
    sizes = {folder: disk_used(folder) for folder in folders if folder.exists()}
    if (excess := sum(sizes.values()) - room) <= 0:
        return
    gc.collect()  # a run that has ended may still pin its mirror through a reference cycle
    for folder in sorted(sizes, key=last_used):
        repository = connected.get(folder.stem)
        if repository is None or time.time() - last_used(folder) < IDLE_SECONDS or _is_in_use(folder):
            continue
        if _is_replaceable(repository, folder) and _remove(folder):
            logger.info("Mirror evicted", extra={"facts": {"repo_id": repository.id, "bytes": sizes[folder]}})
            if (excess := excess - sizes[folder]) <= 0:
                return
    logger.warning("The mirrors that must stay are %d MB over COUNTERSIGN_CACHE_MB.", -(-excess // 2**20))


def _is_in_use(folder: Path) -> bool:
    with suppress(BlockingIOError), take_lock(folder, USE, fcntl.LOCK_EX | fcntl.LOCK_NB):
        return False
    return True


def _is_replaceable(repository: Repository, folder: Path) -> bool:
    """Whether the origin still has each commit that an open change rests on. After a forced push it may not."""
    with tenant_scope(repository.tenant_id):
        staged = Exists(ChangedFile.objects.filter(change=OuterRef("pk")))
        recent = Q(updated_at__gte=timezone.now() - EMPTY_CHANGES_COUNT_FOR)
        changes = Change.objects.filter(staged | recent, repository=repository, status=Change.Status.OPEN)
        bases = set(changes.exclude(base_commit=NO_COMMIT).values_list("base_commit", flat=True))
        if not bases or not (folder / STAMP).exists():
            return True
        mirror = Mirror(repository)
        try:
            mirror.fetch()
        except Problem:
            return False
        return not mirror.holds_dropped(bases)


def _remove(folder: Path) -> bool:
    with ExitStack() as locks:
        try:
            for purpose in PURPOSES:  # a git whose server died still holds its own
                locks.enter_context(take_lock(folder, purpose, fcntl.LOCK_EX | fcntl.LOCK_NB))
        except BlockingIOError:
            return False
        (folder / STAMP).unlink(missing_ok=True)  # first, so that a half-removed mirror is never taken for whole
        shutil.rmtree(folder, ignore_errors=True)
        for purpose in PURPOSES:
            lock_path(folder, purpose).unlink()
    return True
