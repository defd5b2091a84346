"""Answers from memory for the workbench's built files, once Django has served each.

Django's way passes between threads for each middleware and each 8 KB, and each pass waits for any busy request.
A file's name holds a hash of its content, so a kept answer is never stale, and there is at most one for each file.
"""

from collections.abc import Mapping
from typing import Any

from agents.live.sse import Application, Receive, Send


def _wants_whole_asset(scope: dict[str, Any]) -> bool:
    """As every browser asks. Any other request may get another answer."""
    if scope["method"] != "GET" or not scope["path"].startswith("/assets/"):
        return False
    headers = dict(scope["headers"])
    conditional = any(name == b"range" or name.startswith(b"if-") for name in headers)
    return not conditional and headers.get(b"accept-encoding", b"").partition(b",")[0] == b"gzip"


def with_kept_assets(application: Application) -> Application:
    kept: dict[str, tuple[Mapping[str, Any], bytes]] = {}

    async def serve(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        if not _wants_whole_asset(scope):
            await application(scope, receive, send)
        elif scope["path"] in kept:
            start, body = kept[scope["path"]]
            await send(start)
            await send({"type": "http.response.body", "body": body})
        else:
            messages: list[Mapping[str, Any]] = []

            async def keep(message: Mapping[str, Any]) -> None:
                messages.append(message)
                start, *parts = messages
                if start["status"] == 200 and parts and not message.get("more_body"):
                    kept[scope["path"]] = start, b"".join(part.get("body", b"") for part in parts)
                await send(message)

            await application(scope, receive, keep)

    return serve
