"""Long answers from a URL that a tenant gave, under the egress rule. Their reader sets the limits.

It has httpx2's interface and faults. aiohttp does the work, with half the processor time and however many are open.
"""

import asyncio
import atexit
import socket
from collections.abc import AsyncIterator
from functools import cached_property

import aiohttp
import httpx2
from aiohttp.abc import ResolveResult

from tenants import egress, outbound

CONNECT_SECONDS = 10
IDLE_SECONDS = 4  # many servers hang up after 5


class _Connector(aiohttp.TCPConnector):
    # A resolver of our own would not do, since it is not asked about a URL's own IP address.
    async def _resolve_host(self, host: str, port: int, traces: object = None) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await asyncio.to_thread(egress.resolve, host)
        ]


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while chunk := await self._response.content.readany():
                yield chunk
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            raise httpx2.ReadError(str(error)) from None

    async def aclose(self) -> None:
        """The connection is kept if the answer has ended, and is otherwise closed."""
        self._response.release()


class Transport(httpx2.AsyncBaseTransport):
    """For one event loop, which never ends. It follows no redirect, keeps no cookie and uses no proxy."""

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        session = aiohttp.ClientSession(
            connector=_Connector(ssl=outbound.trust(), limit=0, keepalive_timeout=IDLE_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            headers={"User-Agent": "Countersign", "Accept-Encoding": "identity"},
            auto_decompress=False,  # httpx2 does, if a server compresses unasked
        )
        loop = asyncio.get_running_loop()
        atexit.register(lambda: asyncio.run_coroutine_threadsafe(session.close(), loop).result(1))
        return session

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers, body = request.headers.multi_items(), await request.aread()
        try:
            response = await self._session.request(
                request.method, str(request.url), headers=headers, data=body, allow_redirects=False
            )
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL) as error:
            raise httpx2.ConnectError(str(getattr(error, "os_error", error))) from None
        except aiohttp.ClientError as error:
            raise httpx2.ReadError(str(error)) from None
        return httpx2.Response(response.status, headers=response.raw_headers, stream=_Body(response), request=request)
