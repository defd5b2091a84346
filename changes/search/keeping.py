"""Where a repository's store is: inside its mirror, with which it is counted, pinned, evicted and removed."""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from changes.retrieval.store import Store

LAYOUT = 2  # raise it with any change to what is stored, or to what is masked
SPARE_DOCUMENTS = 10_000


def open_store(mirror: Path) -> Store:
    with _locked(mirror) as home:
        if (folder := next(filter(Store.is_whole, home.glob(f"{_edition()}-*")), None)) is None:
            _clear(home)
            Store.create(folder := Path(tempfile.mkdtemp(prefix=f"{_edition()}-", dir=home)))
        return Store(folder)


def discard_store(mirror: Path) -> None:
    with _locked(mirror) as home:
        _clear(home)


def purge_store(mirror: Path, erasures: int) -> None:
    """Discards it, once for each new count of its repository's erasures."""
    if (mirror / "search").is_dir():
        with _locked(mirror) as home:
            if not (mark := home / f"purged.{erasures}").exists():
                _clear(home)
                mark.touch()


def is_overgrown(store: Store, files: int) -> bool:
    """Whether old versions far outnumber the files of the largest tree that it has served. This one has `files`."""
    (largest,) = store.db.execute("PRAGMA user_version").fetchone()
    if files > largest:
        store.db.execute(f"PRAGMA user_version = {files:d}")
    (documents,) = store.db.execute("SELECT ifnull(max(id), 0) FROM documents").fetchone()
    return bool(documents > 3 * max(files, largest) + SPARE_DOCUMENTS)


@cache
def _edition() -> str:
    return f"{LAYOUT}-{version('kingfisher-secret-scanner')}"  # newer rules mask more


@contextmanager
def _locked(mirror: Path) -> Iterator[Path]:
    (home := mirror / "search").mkdir(parents=True, exist_ok=True)
    with (home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield home


def _clear(home: Path) -> None:
    for folder in home.glob("*-*"):
        shutil.rmtree(folder, ignore_errors=True)
