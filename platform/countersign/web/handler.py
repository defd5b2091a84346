"""Django's ASGI handler, with all of a request's middleware and its view in one visit to a thread.

Django would pass between the loop and the thread twice for each middleware, and each pass waits for any busy thread.
"""

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.middleware.security import SecurityMiddleware
from servestatic.middleware import ServeStaticMiddleware  # type: ignore[import-untyped]

from countersign.web.headers import PolicyHeaders


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._by_view = sync_to_async(self.get_response)
        self._files = ServeStaticMiddleware(self._by_view)
        self._by_file = SecurityMiddleware(PolicyHeaders(self._files))  # type: ignore[arg-type]

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        serve = self._by_file if request.path_info in self._files.files else self._by_view
        return await serve(request)  # type: ignore[no-any-return,misc]
