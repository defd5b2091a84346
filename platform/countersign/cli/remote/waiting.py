"""The main thread only waits, while others talk to the server. So a signal or the timeout is never kept waiting."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from countersign.cli.remote.exits import Exit, Interruption

GRACE_SECONDS = 30
ECHO_SECONDS = 1  # timeout(1) and some runners send one signal twice: to the process, and to its group
_SIGNALS = {signal.SIGINT: (Exit.INTERRUPTED, "Interrupted."), signal.SIGTERM: (Exit.TERMINATED, "Terminated.")}
_Result = TypeVar("_Result")


class Waiter:
    def __init__(self, timeout: float | None = None) -> None:
        self.interruption: Interruption | None = None
        self._timeout, self._deadline = timeout, time.monotonic() + (timeout or math.inf)
        self._interrupted_at = math.inf
        self._inbox = SimpleQueue[Callable[[], object]]()

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        numbers = _SIGNALS if threading.current_thread() is threading.main_thread() else ()
        before = {number: signal.signal(number, lambda number, _: self.signalled(number)) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def post(self, action: Callable[..., object], *arguments: Any) -> None:
        """Has the main thread do it, in turn. Any thread or signal handler may call this."""
        self._inbox.put(partial(action, *arguments))

    def signalled(self, number: int) -> None:
        self.post(self._interrupt, *_SIGNALS[signal.Signals(number)])

    def spawn(self, work: Callable[[], object]) -> threading.Thread:
        """What it raises is raised in the main thread. It does not keep the process alive."""

        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self.post(_raise, error)

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def wait_for(self, work: Callable[[], _Result], wind_down: Callable[[], object] | None = None) -> _Result:
        """An interruption is raised at once. With `wind_down`, that is called instead, and the work gets a grace."""
        done: list[_Result] = []
        winding_down = False
        if self.interruption and not wind_down:
            raise self.interruption
        self.spawn(lambda: self.post(done.append, work()))
        while not done:
            if (left := self._deadline - time.monotonic()) <= 0:
                if self.interruption:
                    raise self.interruption
                self._interrupt(Exit.TIMEOUT, f"The timeout of {self._timeout:g} s has passed.")
            if self.interruption and not winding_down:
                if not wind_down:
                    raise self.interruption
                winding_down = True
                wind_down()
            with suppress(Empty):  # a signal that reaches another thread wakes nothing, so it looks up now and then
                self._inbox.get(timeout=min(max(left, 0), 0.5))()
        return done[0]

    def _interrupt(self, exit: Exit, detail: str) -> None:
        now = time.monotonic()
        if not self.interruption:
            self.interruption, self._interrupted_at, self._deadline = (
                Interruption(exit, detail),
                now,
                now + GRACE_SECONDS,
            )
        elif now - self._interrupted_at > ECHO_SECONDS:
            self._deadline = now


def _raise(error: Exception) -> None:
    raise error
