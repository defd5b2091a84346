"""Requests through the vendors' SDKs. A body goes as bytes and comes back raw, since no two endpoints agree on types.

An SDK reads keys, organisations and headers from the environment. Those are the operator's, so none is ever sent.
"""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx2

from agents.providers.base import Connection, ModelError
from agents.providers.failures import bad_reply, classify, not_reached
from agents.providers.presets import ANTHROPIC
from tenants.problems import Problem

LONGEST_ERROR = 2**16
LARGEST_ANSWER = 2**26
ANSWER_SECONDS = 120
_MOST_CLIENTS = 256
_GATEWAY_TIMEOUTS = (504, 524)  # the model behind may have done the work
_ROUTES = ("/chat/completions", "/responses", "/messages", "/embeddings", "/models")
_UNUSED = {"api_key": "unused", "base_url": "http://unused.invalid"}  # each request names its own


@dataclass(frozen=True)
class _Sdk:
    client: Any
    headers: dict[str, Any]  # each that the SDK would add by itself is overridden or marked as left out
    error: type[Exception]


_sdks: dict[tuple[bool, httpx2.AsyncBaseTransport], _Sdk] = {}
_loading = threading.Lock()


class _Direct(httpx2.AsyncClient):
    """Straight to the transport, so with no cookie, no redirect and no header but those given."""

    def build_request(self, method: str, url: httpx2.URL | str, **parts: Any) -> httpx2.Request:
        return httpx2.Request(method, url, headers=parts["headers"], content=parts.get("content"))

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        response = await self._transport.handle_async_request(request)
        response.request = request
        if response.status_code != 200:  # before the SDK would read an error of any length
            async with aclosing(response):
                raise await _refusal(response)
        return response


def load(is_anthropic: bool, transport: httpx2.AsyncBaseTransport) -> _Sdk:
    """Slow the first time, so it runs beside the loop."""
    http = _Direct(transport=transport, trust_env=False)
    options: dict[str, Any] = {**_UNUSED, "http_client": http, "max_retries": 0, "timeout": None}
    own = {"user-agent": "Countersign", "content-type": "application/json", "accept-encoding": "identity"}
    with _loading:
        if is_anthropic:
            import anthropic  # noqa: PLC0415

            client: Any = anthropic.AsyncAnthropic(**options, open_telemetry=False)
            omit: object = anthropic.omit
            error: type[Exception] = anthropic.APIError
            own["anthropic-version"] = "2023-06-01"
        else:
            import openai  # noqa: PLC0415

            class Bare(openai.AsyncOpenAI):
                @property
                def default_headers(self) -> dict[str, Any]:
                    return {}  # or each request would gather them, only to leave them out

            client, omit, error = Bare(**options), openai.omit, openai.APIError
        left_out = dict.fromkeys(map(str.lower, (*client.default_headers, "authorization")), omit)
        if len(_sdks) >= _MOST_CLIENTS:
            del _sdks[next(iter(_sdks))]
        return _sdks.setdefault((is_anthropic, transport), _Sdk(client, left_out | own, error))


async def _refusal(response: httpx2.Response) -> ModelError:
    body = await read_at_most(response, LONGEST_ERROR)
    refusal = classify(response.status_code, body.decode(errors="replace"), response.headers)
    refusal.billed = response.status_code in _GATEWAY_TIMEOUTS
    return refusal


async def read_at_most(response: httpx2.Response, most: int) -> bytearray:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > most:
            break
    return body


def url_of(connection: Connection, route: str) -> httpx2.URL:
    """People paste a whole route as the base URL, and Anthropic's with or without its version."""
    url = httpx2.URL(connection.base_url)
    path = url.raw_path.decode().partition("?")[0].rstrip("/")  # with its escapes
    path = next((path.removesuffix(known) for known in _ROUTES if path.endswith(known)), path)
    if connection.api == ANTHROPIC:
        path = f"{path.removesuffix('/v1')}/v1"
    return url.copy_with(path=path + route)


def key_headers(connection: Connection, key: str) -> dict[str, str]:
    # Servers that copy Anthropic's API read the one header or the other.
    usual = ("authorization", "x-api-key") if connection.api == ANTHROPIC else ("authorization",)
    names = (connection.quirks.key_header.lower(),) if connection.quirks.key_header else usual
    return {name: f"Bearer {key}" if name == "authorization" else key for name in names if key}


@asynccontextmanager
async def exchange(
    connection: Connection, key: str, url: httpx2.URL, body: bytes | None, accept: str
) -> AsyncIterator[httpx2.Response]:
    """A POST, or a GET if there is no body. Any failure of it, now or while it is read, is a ModelError."""
    which = (connection.api == ANTHROPIC, connection.transport)
    sdk = _sdks.get(which) or await asyncio.to_thread(load, *which)
    extra = {name.lower(): value for name, value in connection.headers.items()}
    headers = sdk.headers | {"accept": accept} | key_headers(connection, key) | extra
    how = {"cast_to": httpx2.Response, "options": {"headers": headers}, "stream": True}
    try:
        try:
            sent = sdk.client.get(str(url), **how) if body is None else sdk.client.post(str(url), content=body, **how)
            response = await sent
        except sdk.error as wrapped:
            cause = wrapped.__cause__
            raise cause if isinstance(cause, Problem | httpx2.RequestError) else not_reached(url, wrapped) from None
        async with aclosing(response):
            yield response
    except ModelError as error:
        raise _masked(error, connection) from None
    except Problem as problem:
        raise ModelError(problem.code, problem.detail, retry=problem.code == "unknown_host", billed=False) from None
    except httpx2.SSEError as error:
        raise _masked(bad_reply(f"sent a stream that cannot be read ({error})", retry=False), connection) from None
    except httpx2.RequestError as error:
        raise _masked(not_reached(url, error), connection) from None


def _masked(error: ModelError, connection: Connection) -> ModelError:
    return ModelError(
        error.code, connection.mask(error.detail), retry=error.retry, wait=error.wait, billed=error.billed
    )


async def fetch_json(connection: Connection, key: str, url: httpx2.URL, body: Mapping[str, Any] | None = None) -> Any:
    content = None if body is None else json.dumps(body).encode()
    try:
        async with asyncio.timeout(ANSWER_SECONDS), exchange(connection, key, url, content, "application/json") as got:
            answer = await read_at_most(got, LARGEST_ANSWER)
    except TimeoutError:
        raise ModelError("model_timeout", "The endpoint did not answer in time. Try again later.", retry=True) from None
    if len(answer) > LARGEST_ANSWER:
        raise bad_reply(f"sent more than {LARGEST_ANSWER >> 20} MB", retry=False)
    try:
        value = json.loads(answer)
    except (ValueError, RecursionError):
        raise bad_reply("did not answer with JSON", retry=False) from None
    if isinstance(value, dict) and value.get("error"):
        raise _masked(classify(None, json.dumps(value)), connection)
    return value
