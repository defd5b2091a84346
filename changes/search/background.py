"""Indexes in another process, which takes no turn at this one's GIL and gives all its memory back.

An index belongs to its machine, so this is no job for the shared queue. If work is lost, the next search asks again.
"""

import fcntl
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from changes.git.locks import Pin, pin

FILES_A_TURN = 5000  # so a large repository does not keep the others waiting
SECONDS_A_TURN = 600

logger = logging.getLogger(__name__)


@dataclass
class _Wanted:
    mirror: Path
    pin: Pin
    keys: dict[str, None] = field(default_factory=dict)


_waiting: dict[Path, _Wanted] = {}
_lock = threading.Lock()


def index_later(mirror: Path, store: Path, keys: Iterable[str]) -> None:
    held, more = pin(mirror), dict.fromkeys(keys)
    with _lock:
        if not _waiting:
            threading.Thread(target=_work, name="indexer", daemon=True).start()
        _waiting.setdefault(store, _Wanted(mirror, held)).keys.update(more)


def _work() -> None:
    """Runs for as long as anything waits."""
    while True:
        with _lock:
            store, wanted = next(iter(_waiting.items()))
            keys = list(islice(wanted.keys, FILES_A_TURN))
        worked = _take_turn(wanted.mirror, store, keys)
        with _lock:
            del _waiting[store]
            for key in keys:
                del wanted.keys[key]
            if worked and wanted.keys:
                _waiting[store] = wanted
            if not _waiting:
                return


def _take_turn(mirror: Path, store: Path, keys: list[str]) -> bool:
    command = [sys.executable, "-P", "-m", "changes.search.building", str(mirror), str(store)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("COUNTERSIGN_")}
    try:
        with (store / "building").open("w") as lock:  # or the machine's processes would each do the same work
            fcntl.flock(lock, fcntl.LOCK_EX)
            subprocess.run(
                command,
                input=" ".join(keys).encode(),
                env=environment,
                pass_fds=[lock.fileno()],
                capture_output=True,
                timeout=SECONDS_A_TURN,
                check=True,
            )
    except (OSError, subprocess.SubprocessError) as error:
        if store.exists():
            logger.warning("Indexing %s broke off: %s %r", mirror.stem, error, getattr(error, "stderr", ""))
        return False
    return True
