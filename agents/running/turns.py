"""The runs in one process write in turn.

Threads that share an interpreter all finish late, and hold their locks in the database meanwhile. In turn, most finish
early, and runs whose replies came together drift apart.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE_SECONDS = 0.1  # the write whose turn it is may be stuck behind a lock
_turn = threading.Lock()


@contextmanager
def in_turn() -> Iterator[None]:
    taken = _turn.acquire(timeout=PATIENCE_SECONDS)
    try:
        yield
    finally:
        if taken:
            _turn.release()
