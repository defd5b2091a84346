"""Hints over the channel layer. One may be lost, so every listener also polls the database.

A process has one subscription a group, and sends whatever has piled up as one message. So the layer's load does
not grow with the watchers, and a layer that is slow or away holds up nobody. A process that is the only
one has no layer, and tells its own listeners.
"""

import asyncio
import logging
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, cast

from channels.layers import BaseChannelLayer, get_channel_layer
from django.conf import settings

from agents.background import background_loop

Hint = dict[str, Any]
Listener = Callable[[Hint], None]
MOST_UNSENT = 10_000
SPACING_SECONDS = 0.002
RETRY_SECONDS = 1
REJOIN_SECONDS = 30  # the layer forgets a member that stays silent

logger = logging.getLogger(__name__)
_server_loop: list[asyncio.AbstractEventLoop] = []


def use_loop(loop: asyncio.AbstractEventLoop) -> None:
    """A process that serves clients hears the layer on their loop, which spares a second thread."""
    _server_loop[:] = [loop]


def _spawn(work: Coroutine[Any, Any, None]) -> object:
    return asyncio.run_coroutine_threadsafe(work, _server_loop[0] if _server_loop else background_loop())


def _layer() -> BaseChannelLayer:
    return cast(BaseChannelLayer, get_channel_layer())


class Group:
    def __init__(self, name: str) -> None:
        self._name, self._lock = name, threading.Lock()
        self._listeners: dict[str, tuple[Listener, ...]] = {}
        self._unsent: deque[tuple[str, Hint]] = deque(maxlen=MOST_UNSENT)
        self._sending: object = None
        self._receiving: object = None

    def send(self, session_id: str, hint: Hint) -> None:
        """From any thread."""
        if settings.CHANNEL_LAYERS:
            with self._lock:
                self._unsent.append((session_id, hint))
                self._sending = self._sending or _spawn(self._send_all())
        else:
            self.deliver(session_id, hint)

    def join(self) -> None:
        if settings.CHANNEL_LAYERS:
            with self._lock:
                self._receiving = self._receiving or _spawn(self._stay_joined())

    @contextmanager
    def listening(self, session_id: str, listener: Listener) -> Iterator[None]:
        """The listener is called on any thread, and must not block."""
        self.join()
        with self._lock:
            self._listeners[session_id] = (*self._listeners.get(session_id, ()), listener)
        try:
            yield
        finally:
            with self._lock:
                if others := tuple(each for each in self._listeners.pop(session_id) if each is not listener):
                    self._listeners[session_id] = others

    def deliver(self, session_id: str, hint: Hint) -> None:
        """To this process's own listeners."""
        for listener in self._listeners.get(session_id, ()):
            listener(hint)

    async def _send_all(self) -> None:
        while True:
            with self._lock:
                if not self._unsent:
                    self._sending = None
                    return
                hints = list(self._unsent)
                self._unsent.clear()
            try:
                await _layer().group_send(self._name, {"type": "hints", "hints": hints})
                await asyncio.sleep(SPACING_SECONDS)
            except Exception as error:
                logger.warning("The channel layer took no hint, so live events are late: %s", error)
                await asyncio.sleep(RETRY_SECONDS)

    async def _stay_joined(self) -> None:
        channel, receiver = "", None
        while True:
            try:
                channel = channel or await _layer().new_channel()
                await _layer().group_add(self._name, channel)
            except Exception as error:
                logger.warning("The channel layer cannot be joined, so live events are late: %s", error)
                await asyncio.sleep(RETRY_SECONDS)
                continue
            if receiver is None or receiver.done():
                receiver = asyncio.create_task(self._receive(channel))
            await asyncio.sleep(REJOIN_SECONDS)

    async def _receive(self, channel: str) -> None:
        while True:
            for session_id, hint in (await _layer().receive(channel))["hints"]:
                self.deliver(session_id, hint)


watchers, workers = Group("watchers"), Group("workers")


def announce(session_id: str, seq: int, ends_run: bool) -> None:
    watchers.send(session_id, {"type": "stored", "seq": seq, "ends_run": ends_run})


def stream_delta(session_id: str, after: int, event: dict[str, Any]) -> None:
    """`after` is the last stored event from before this model call."""
    watchers.send(session_id, {"type": "delta", "seq": after, "event": event})


def wake_worker(session_id: str, stopped_run_id: str | None = None) -> None:
    workers.send(session_id, {"type": "wake", "stopped": stopped_run_id})
