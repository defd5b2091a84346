"""What a command may use, and the watch that tells when its tree has used more."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal, get_args

import psutil

from sandbox.cgroups import Group

Limit = Literal["timeout", "memory", "processes", "disk", "output"]
LIMITS: tuple[Limit, ...] = get_args(Limit)

LEAST_COUNTED = 4096  # for a file, so that empty ones cannot use up the inodes
DEEPEST = 100
RESERVE = 256 * 2**20  # of the file system, which commands must leave to the server
SLICE_SECONDS = 0.02


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory: int
    processes: int = 1024  # with their threads
    disk: int = 4 * 2**30
    output: int = 2**30

    def describe(self, limit: Limit) -> str:
        return {
            "timeout": f"it timed out after {self.seconds:g} s",
            "memory": f"it passed the memory limit of {self.memory >> 20:,} MiB",
            "processes": f"it passed the limit of {self.processes:,} processes and threads",
            "disk": f"it passed the disk limit of {self.disk >> 20:,} MiB, or the disk was nearly full",
            "output": f"it passed the output limit of {self.output >> 20:,} MiB",
        }[limit]


class _Concealed(Exception):
    """A folder is closed to the server, or lies too deep."""


def _sizes(name: str | Path, parent: int | None = None, depth: int = 0) -> Iterator[int]:
    """By descriptor, so that a folder which the command swaps for a link leads nowhere."""
    if depth > DEEPEST:
        raise _Concealed
    try:
        folder = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    except PermissionError:
        raise _Concealed from None
    except OSError:
        return
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    facts = entry.stat(follow_symlinks=False)
                    yield max(facts.st_blocks * 512 // max(facts.st_nlink, 1), LEAST_COUNTED)
                    if stat.S_ISDIR(facts.st_mode):
                        yield from _sizes(entry.name, folder, depth + 1)
    except PermissionError:
        raise _Concealed from None
    finally:
        os.close(folder)


def _deleted_yet_open(tree: Sequence[psutil.Process]) -> Iterator[int]:
    seen = set()
    for process in tree:
        with suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as links:
            for link in links:
                facts = link.stat()
                counts = not facts.st_nlink and (facts.st_dev, facts.st_ino) not in seen
                seen.add((facts.st_dev, facts.st_ino))
                yield facts.st_blocks * 512 * counts


class Watch:
    """Asked ten times a second. It measures whatever the cgroup does not limit."""

    def __init__(self, limits: Limits, folders: Sequence[Path], group: Group) -> None:
        self._limits, self._folders, self._group = limits, folders, group
        self._tree: list[psutil.Process] = []
        self._free_at_start = self._free()
        self._given = 0
        with suppress(_Concealed):  # where each later walk ends too
            for size in chain(*map(_sizes, folders)):
                self._given += size
        self._measuring = self._measure_disk()

    def passed(self, pid: int) -> Limit | None:
        if limit := self._group.passed():
            return limit
        with suppress(psutil.Error):
            self._tree = psutil.Process(pid).children(recursive=True)
        if "processes" not in self._group.holds and self._total(psutil.Process.num_threads) > self._limits.processes:
            return "processes"
        if "memory" not in self._group.holds and self._is_over_memory():
            return "memory"
        return "disk" if self._is_over_disk() else None

    def passed_at_end(self) -> Limit | None:
        """A command that ran into a limit may have ended before the next look."""
        self._tree = []
        with closing(self._measure_disk()) as verdicts:
            return self._group.passed() or ("disk" if any(verdicts) else None)

    def close(self) -> None:
        self._measuring.close()

    def _total(self, measure: Callable[[psutil.Process], int]) -> int:
        total = 0
        for process in self._tree:
            with suppress(psutil.Error):
                total += measure(process)
        return total

    def _is_over_memory(self) -> bool:
        def share(process: psutil.Process) -> int:
            try:
                return process.memory_full_info().pss
            except psutil.AccessDenied:
                return process.memory_info().rss

        # Resident size is quick to read but counts shared pages twice, so the slow measure has the last word.
        most = self._limits.memory
        return self._total(lambda process: process.memory_info().rss) > most and self._total(share) > most

    def _free(self) -> int:
        return shutil.disk_usage(self._folders[0]).free

    def _is_over_disk(self) -> bool:
        """A walk goes on a slice at a time, so that many files delay no other limit."""
        if self._free() < min(RESERVE, self._free_at_start // 2):
            return True
        until = time.monotonic() + SLICE_SECONDS
        for over in self._measuring:
            if over or time.monotonic() > until:
                return over
        self._measuring = self._measure_disk()
        return False

    def _measure_disk(self) -> Generator[bool, None, None]:
        used = -self._given
        try:
            for sizes in (*map(_sizes, self._folders), _deleted_yet_open(self._tree)):
                for size in sizes:
                    used += size
                    yield used >= self._limits.disk
        except _Concealed:  # then all that the file system has lost is put down to this command
            yield self._free_at_start - self._free() >= self._limits.disk
