"""One event loop a process for worker threads to wait on, since only a coroutine can be cut off mid-read."""

import asyncio
import threading

import uvloop

_lock = threading.Lock()
_loops: list[asyncio.AbstractEventLoop] = []


def background_loop() -> asyncio.AbstractEventLoop:
    with _lock:
        if not _loops:
            _loops.append(uvloop.new_event_loop())
            threading.Thread(target=_loops[0].run_forever, name="background", daemon=True).start()
        return _loops[0]
