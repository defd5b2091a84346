"""Stands between each agent and the model, so that all are counted, capped and charged alike, and none has the key."""

import asyncio
import json
import secrets
import socket
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, TypeVar

import httpx2
from aiohttp import web

from agents.background import background_loop
from agents.engine.messages import Usage
from agents.providers.base import ModelError
from agents.providers.failures import classify, not_reached
from agents.providers.sdk import LONGEST_ERROR, key_headers, read_at_most
from countersign.evaluation.model import Model
from countersign.evaluation.purse import Purse

_PASSED_ON = ("content-type", "accept", "user-agent", "anthropic-version", "anthropic-beta")
_PASSED_BACK = ("content-type", "retry-after", "retry-after-ms")
_REACHING_OUT = ("web_search_options", "mcp_servers", "plugins")
_Result = TypeVar("_Result")


@dataclass
class Tab:
    """One attempt's account. Its agent gives `token` in place of the key."""

    most_steps: int
    token: str = field(default_factory=lambda: secrets.token_hex(20))
    steps: int = 0
    usage: Usage = field(default_factory=Usage)
    estimated: bool = False
    refused: Literal["", "step_limit", "budget"] = ""
    failure: ModelError | None = None  # of its last call
    silent: bool = False  # the agent gave up waiting for its last call
    conversation: bytes = b""  # its last request
    calls: set[asyncio.Task[Any]] = field(default_factory=set)


@dataclass
class _Relayed:
    """How far one call got."""

    reply: bytearray = field(default_factory=bytearray)
    whole: bool = False
    billed: bool = True
    failure: ModelError | None = None


def _wait(work: Coroutine[Any, Any, _Result]) -> _Result:
    return asyncio.run_coroutine_threadsafe(work, background_loop()).result()


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response({"error": {"type": "invalid_request_error", "message": message}}, status=status)


class Meter:
    def __init__(self, model: Model, purse: Purse) -> None:
        self.model, self._purse, self._tabs = model, purse, dict[str, Tab]()
        self._client = httpx2.AsyncClient(timeout=httpx2.Timeout(None, connect=30), limits=httpx2.Limits())
        listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = listener.getsockname()[1]
        _wait(self._start(listener))

    async def _start(self, listener: socket.socket) -> None:
        application = web.Application(client_max_size=2**26)
        application.router.add_post(f"/v1{self.model.route}", self._serve)
        self._runner = web.AppRunner(application, handler_cancellation=True, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    def close(self) -> None:
        _wait(self._runner.cleanup())
        _wait(self._client.aclose())

    @contextmanager
    def tab(self, most_steps: int) -> Iterator[Tab]:
        """Afterwards its figures are final."""
        tab = Tab(most_steps)
        self._tabs[tab.token] = tab
        try:
            yield tab
        finally:
            _wait(self._settle(tab))

    async def _settle(self, tab: Tab) -> None:
        del self._tabs[tab.token]
        for call in tab.calls:
            call.cancel()
        await asyncio.gather(*tab.calls, return_exceptions=True)

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        body = await request.read()
        given = (value.removeprefix("Bearer ") for value in request.headers.values())
        tab, asked = next(filter(None, map(self._tabs.get, given)), None), _object_in(body)
        if tab is None:
            return _refusal(401, "That is not the key of an attempt that is under way.")
        if asked.get("model") != self.model.connection.model or asked.get("stream") is not True:
            return _refusal(400, "Only streamed requests for the model under test are passed on.")
        if _asks_for_more(asked):
            return _refusal(400, "The vendor's own tools and several replies at once are not passed on.")
        headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers}
        headers |= key_headers(self.model.connection, self.model.key)
        call = asyncio.create_task(self._charge(tab, self.model.worst_cost(asked, len(body)), request, headers, body))
        tab.calls.add(call)
        call.add_done_callback(tab.calls.discard)
        return await call

    async def _charge(
        self, tab: Tab, worst: Decimal, request: web.Request, headers: dict[str, str], body: bytes
    ) -> web.StreamResponse:
        tab.conversation = body
        if tab.steps >= tab.most_steps:
            tab.refused = "step_limit"
        elif not await self._purse.reserve(worst):
            tab.refused = "budget"
        if tab.refused:
            return _refusal(400, "The attempt has reached a limit of the evaluation.")
        relayed = _Relayed()
        tab.steps += 1  # now, since the agent may ask again before this call is wound up
        try:
            return await self._relay(request, headers, body, relayed)
        finally:
            read = self.model.read(self._masked(bytes(relayed.reply)), len(body), whole=relayed.whole)
            usage, counted = (read.usage, read.counted) if relayed.billed else (Usage(), True)
            tab.usage, tab.estimated = tab.usage + usage, tab.estimated or not counted
            tab.failure, tab.silent = relayed.failure or read.failure, not relayed.reply
            tab.steps -= bool(tab.failure or not relayed.reply)
            self._purse.settle(worst, (self.model.cost_of(usage) or Decimal()) if counted else worst)

    def _masked(self, data: bytes) -> bytes:
        """An error may quote the key. A short one is a placeholder, which the model's own words may hold."""
        return data.replace(self.model.key.encode(), b"[key]") if len(self.model.key) >= 16 else data

    async def _relay(
        self, request: web.Request, headers: dict[str, str], body: bytes, relayed: _Relayed
    ) -> web.StreamResponse:
        response = web.StreamResponse()
        try:
            async with self._client.stream("POST", self.model.url, headers=headers, content=body) as answer:
                back = {name: answer.headers[name] for name in _PASSED_BACK if name in answer.headers}
                if answer.status_code != 200:
                    said = (await read_at_most(answer, LONGEST_ERROR)).decode(errors="replace")
                    said = said.replace(self.model.key, "[key]") if self.model.key else said
                    relayed.failure, relayed.billed = classify(answer.status_code, said), False
                    return web.Response(status=answer.status_code, headers=back, body=said.encode())
                response.headers.update(back)
                with suppress(ConnectionError):  # the agent has hung up
                    await response.prepare(request)
                    async for chunk in answer.aiter_bytes():
                        relayed.reply += chunk
                        await response.write(self._masked(chunk))
                    relayed.whole = True
        except httpx2.RequestError as error:
            relayed.failure = not_reached(self.model.url, error)
            relayed.billed = relayed.failure.billed
        return response if response.prepared else _refusal(502, "The model could not be reached.")


def _asks_for_more(asked: dict[str, Any]) -> bool:
    """Than the worst case covers. A vendor's tool would also be a way to the network, and so to the fix."""
    tools = tools if isinstance(tools := asked.get("tools"), list) else []
    hosted = any(isinstance(each, dict) and each.get("type") not in (None, "function", "custom") for each in tools)
    return hosted or asked.get("n") not in (None, 1) or any(name in asked for name in _REACHING_OUT)


def _object_in(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
