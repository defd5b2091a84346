"""One event loop a process for worker threads to wait on, since only a coroutine can be cut off mid-read."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import uvloop

# Made as needed. With the usual few, one tenant's names that are slow to look up would hold up all model calls.
MOST_THREADS = 1024
_lock = threading.Lock()
_loops: list[asyncio.AbstractEventLoop] = []


def background_loop() -> asyncio.AbstractEventLoop:
    with _lock:
        if not _loops:
            _loops.append(uvloop.new_event_loop())
            _loops[0].set_default_executor(ThreadPoolExecutor(MOST_THREADS, "background"))
            threading.Thread(target=_loops[0].run_forever, name="background", daemon=True).start()
        return _loops[0]
