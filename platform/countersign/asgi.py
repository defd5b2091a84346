from typing import Any, cast

from channels.auth import AuthMiddlewareStack
from channels.routing import ProtocolTypeRouter, URLRouter
from django import setup
from django.urls import path

import countersign.celery  # noqa: F401 - names the settings, and makes its app the one that tasks go to

setup(set_prefix=False)

# These import models, which Django has only just loaded.
from agents.live.change_socket import ChangeSocket  # noqa: E402
from agents.live.session_socket import SessionSocket  # noqa: E402
from agents.live.sse import with_event_streams  # noqa: E402
from countersign.monitoring.requests import with_request_log  # noqa: E402
from countersign.web.assets import with_kept_assets  # noqa: E402
from countersign.web.bodies import with_body_limit  # noqa: E402
from countersign.web.handler import Handler  # noqa: E402

django_application: Any = Handler()
requests_in_flight: set[object] = set()


async def _counted(scope: dict[str, Any], receive: Any, send: Any) -> None:
    requests_in_flight.add(mark := object())
    try:
        await django_application(scope, receive, send)
    finally:
        requests_in_flight.discard(mark)


socket_routes: Any = [
    path("ws/agent/sessions/<slug:id>", cast(Any, SessionSocket.as_asgi())),
    path("ws/changes/<slug:id>", cast(Any, ChangeSocket.as_asgi())),
]
application = ProtocolTypeRouter(
    {
        "http": with_request_log(with_body_limit(with_kept_assets(with_event_streams(_counted)))),
        "websocket": with_request_log(cast(Any, AuthMiddlewareStack(URLRouter(socket_routes)))),
    }
)
