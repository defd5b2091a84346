"""Daphne, made to wait for slow readers and to finish its requests before it stops."""

import daphne.server  # isort: skip - it must install its reactor before anything else loads Twisted

import asyncio
import socket
import threading
import time
from collections.abc import Callable
from typing import Any, cast

from daphne.http_protocol import HTTPFactory, WebRequest
from django.conf import settings
from django.urls import get_resolver
from twisted.internet import reactor

from agents.live import bus
from countersign.asgi import application, requests_in_flight

LARGEST_SOCKET_MESSAGE = 4 * 2**20
DEAD_READER_SECONDS = 60
_HEARD_OUT = 10  # times the limit on a body. A client that is cut off while sending never reads the 413.
_reactor = cast(Any, reactor)


def listen(host: str, port: int) -> socket.socket:
    """Bound apart from serving, so that a busy port is reported before anything is set up."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=1024)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small events wait for an ACK
    listener.setblocking(False)
    return listener


class _Request(WebRequest):  # type: ignore[misc]
    """Twisted stores a whole body before the application sees any, so it is here that the disk is protected."""

    _received = 0

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{**options, "parsePOSTFormSubmission": False})  # Django does, off the loop

    def handleContentChunk(self, data: bytes) -> None:
        if self._received <= settings.LARGEST_BODY:
            super().handleContentChunk(data)
        elif self._received > settings.LARGEST_BODY * _HEARD_OUT:
            self.channel.transport.abortConnection()
        self._received += len(data)


class _Factory(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.requestFactory = _Request
        return protocol


class WebServer(daphne.server.Server):  # type: ignore[misc]
    def __init__(self, listener: socket.socket, on_ready: Callable[[], None]) -> None:
        def adopt() -> None:
            self.http_factory = _Factory(self)
            self._port = _reactor.adoptStreamPort(listener.fileno(), listener.family, self.http_factory)
            listener.close()
            on_ready()

        super().__init__(
            application,
            endpoints=["adopted"],
            signal_handlers=False,
            ready_callable=adopt,
            websocket_max_message_size=LARGEST_SOCKET_MESSAGE,
            websocket_max_frame_size=LARGEST_SOCKET_MESSAGE,
        )
        self.endpoints: list[str] = []  # its own `fd:` endpoint cannot take an IPv6 socket
        bus.use_loop(daphne.server.twisted_loop)

    def start(self) -> threading.Thread:
        get_resolver().check()  # loads every view now, not during the first request
        bus.watchers.join()
        thread = threading.Thread(target=self.run, name="web", daemon=True)
        thread.start()
        return thread

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        """Daphne would buffer without end for a reader that has stopped. Held here, it catches up from the log."""
        started = time.monotonic()
        while getattr(transport := protocol.transport, "producerPaused", False) and transport.connected:
            if (waited := time.monotonic() - started) > DEAD_READER_SECONDS:
                transport.abortConnection()
                break
            # Every 64 KB of a long answer fills the buffer, and a quick reader empties it at once.
            await asyncio.sleep(min(waited, 0.02))
        await super().handle_reply(protocol, message)

    def stop_listening(self) -> None:
        _reactor.callFromThread(lambda: self._port.stopListening())

    def finish_requests(self, deadline: float) -> None:
        """Streams are not waited for: their clients reconnect, and go on from their last event."""
        while requests_in_flight and time.monotonic() < deadline:
            time.sleep(0.02)
        time.sleep(0.05)  # for the last answer to leave the buffer
