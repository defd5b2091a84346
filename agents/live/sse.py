"""Server-sent events that hold no thread.

A view checks rights as any other does, and hands its subscription over. The stream is sent once
Django has finished with the request and given back its thread and database connection.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing, suppress
from typing import Any, cast

from django.core.handlers.asgi import ASGIRequest
from django.http import HttpResponse
from rest_framework.request import Request

from agents.live.following import Subscription, follow
from tenants.problems import Problem

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]
Application = Callable[[dict[str, Any], Receive, Send], Awaitable[None]]

_HANDOVER = "countersign.handover"
_AT_ONCE = 20  # events. Only between writes does the server wait for a slow reader.
_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache, no-transform"),
    (b"x-accel-buffering", b"no"),
]


def wants_stream(request: Request) -> bool:
    return "text/event-stream" in request.headers.get("Accept", "")


def hand_over(request: Request, subscription: Subscription) -> HttpResponse:
    cast(ASGIRequest, request._request).scope[_HANDOVER].append(subscription)
    return HttpResponse()


def with_event_streams(application: Application) -> Application:
    async def serve(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        handed: list[Subscription] = []

        async def send_unless_handed(message: Mapping[str, Any]) -> None:
            if not handed:
                await send(message)

        await application({**scope, _HANDOVER: handed}, receive, send_unless_handed)
        if handed:
            await until_disconnect(_stream(handed[0], send), receive)

    return serve


async def until_disconnect(sending: Awaitable[None], receive: Receive) -> None:
    tasks = [asyncio.ensure_future(each) for each in (sending, receive())]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()


def _frame(event: dict[str, Any]) -> str:
    id_line = f"id: {event['seq']}\n" if "seq" in event else ""
    return f"{id_line}data: {json.dumps(event)}\n\n"


async def _stream(subscription: Subscription, send: Send) -> None:
    async def write(text: str, *, more: bool = True) -> None:
        await send({"type": "http.response.body", "body": text.encode(), "more_body": more})

    await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
    await write(": connected\n\n")
    with suppress(Problem):  # the right to watch has gone; reconnecting is answered with the reason
        async with aclosing(follow(subscription)) as batches:
            async for events in batches:
                for start in range(0, len(events) or 1, _AT_ONCE):
                    await write("".join(map(_frame, events[start : start + _AT_ONCE])) or ": heartbeat\n\n")
    await write("", more=False)
