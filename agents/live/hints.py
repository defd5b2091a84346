"""The hints that one stream has yet to act on. Any thread may add one, and wakes the loop only if it waits for them."""

import asyncio
from collections import deque
from contextlib import suppress

from agents.live.bus import Hint

MOST_HINTS = 2000


class Hints:
    def __init__(self) -> None:
        self._waiting = deque[Hint](maxlen=MOST_HINTS)
        self._loop, self._arrived, self._awaited = asyncio.get_running_loop(), asyncio.Event(), False
        self._run_ended = asyncio.Event()

    def add(self, hint: Hint) -> None:
        self._waiting.append(hint)
        if self._awaited:
            self._awaited = False
            self._loop.call_soon_threadsafe(self._arrived.set)
        if hint.get("ends_run"):
            self._loop.call_soon_threadsafe(self._run_ended.set)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    @property
    def next_type(self) -> str | None:
        return self._waiting[0]["type"] if self._waiting else None

    def take(self) -> Hint | None:
        """Those of stored events that follow one another count as one."""
        hint = self._waiting.popleft() if self._waiting else None
        while hint and hint["type"] == self.next_type == "stored":
            hint = max(hint, self._waiting.popleft(), key=lambda each: each["seq"])
        return hint

    def clear(self) -> None:
        self._waiting.clear()

    async def wait(self, seconds: float) -> None:
        """Until there is one."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    self._arrived.clear()
                    self._awaited = True  # before it looks, or one could slip in between
                    if self._waiting:
                        break
                    await self._arrived.wait()
        self._awaited = False

    async def gather(self, seconds: float) -> None:
        """Lets them pile up. A run's end cuts that short, since someone may be waiting for it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._run_ended.wait()
        self._run_ended.clear()
