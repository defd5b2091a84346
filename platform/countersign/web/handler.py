"""Django's ASGI handler, with all of a request in one visit to a thread that is already there.

Django would start a thread for each request, and pass to it and back twice for each middleware. Each pass waits for any
busy thread.
"""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import Any

from asgiref.sync import sync_to_async
from django.core import signals
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.middleware.security import SecurityMiddleware
from servestatic.middleware import ServeStaticMiddleware  # type: ignore[import-untyped]

from agents.live.sse import until_disconnect
from countersign.web.headers import PolicyHeaders

MOST_THREADS = 1024  # made as needed


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        threads = ThreadPoolExecutor(MOST_THREADS, "request")
        self._answered = sync_to_async(self._answer, thread_sensitive=False, executor=threads)
        self._files = ServeStaticMiddleware(sync_to_async(self.get_response))
        self._serve_file: Any = SecurityMiddleware(PolicyHeaders(self._files))  # type: ignore[arg-type]

    async def handle(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        """The body has been gathered into one message."""
        if scope["path"] in self._files.files:
            await super().handle(scope, receive, send)
        elif (response := await self._answered(scope, (await receive())["body"])).streaming:
            await self._stream(response, receive, send)
        else:
            await self.send_response(response, send)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        """Only files come this way."""
        return await self._serve_file(request)  # type: ignore[no-any-return]

    def _answer(self, scope: dict[str, Any], body: bytes) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        request, refusal = self.create_request(scope, BytesIO(body))
        response = self.get_response(request) if request else refusal
        assert response is not None
        if response.streaming:
            close_old_connections()
        else:
            response.close()
        return response

    async def _stream(self, response: HttpResponseBase, receive: Any, send: Any) -> None:
        try:
            await until_disconnect(self.send_response(response, send), receive)
        finally:
            await sync_to_async(response.close)()
