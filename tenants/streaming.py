"""Long answers from a URL that a tenant gave, under the egress rule. Their reader sets the limits.

It has httpx2's interface and faults. aiohttp does the work, with half the processor time and however many are open.
"""

import asyncio
import atexit
import socket
from base64 import b64encode
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from functools import cache, partial
from http import HTTPStatus

import aiohttp
import httpx2
from aiohttp.abc import ResolveResult
from yarl import URL

from tenants import egress, outbound
from tenants.problems import Unreachable

CONNECT_SECONDS = 10
IDLE_SECONDS = 4  # many servers hang up after 5
_UNKNOWN_ISSUER = (2, 7, 18, 19, 20, 21)  # OpenSSL's X509_V_ERR codes for a chain that ends at no trusted authority
_resolver = ContextVar[Callable[[str], list[str]]]("resolver")  # the rule for the request being made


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
            for address in await asyncio.to_thread(_resolver.get(), host)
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


@cache
def _session() -> aiohttp.ClientSession:
    """For one event loop, which never ends. It pools connections by host, TLS context, proxy and the proxy's login."""
    session = aiohttp.ClientSession(
        connector=_Connector(limit=0, keepalive_timeout=IDLE_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(connect=3 * CONNECT_SECONDS, sock_connect=CONNECT_SECONDS),
        headers={"User-Agent": "Countersign", "Accept-Encoding": "identity"},
        auto_decompress=False,  # httpx2 does, if a server compresses unasked
    )
    loop = asyncio.get_running_loop()
    atexit.register(lambda: asyncio.run_coroutine_threadsafe(session.close(), loop).result(1))
    return session


class Transport(httpx2.AsyncBaseTransport):
    """It follows no redirect, keeps no cookie and takes no proxy from the environment."""

    def __init__(self, proxy: str, proxy_login: str, certificates: str) -> None:
        self._proxy, self._own_authority = proxy, bool(certificates)
        self._trust = outbound.trust_with(certificates) if certificates else outbound.trust()
        login = f"Basic {b64encode(proxy_login.encode()).decode()}"
        self._for_proxy = {"Proxy-Authorization": login} if proxy and proxy_login else {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers, body = request.headers.multi_items(), await request.aread()
        if request.url.scheme == "http":  # there is no tunnel, so the proxy reads the request itself
            headers += self._for_proxy.items()
        by_proxy = partial(egress.resolve_proxy, target=request.url, own_authority=self._own_authority)
        _resolver.set(by_proxy if self._proxy else egress.resolve)
        try:
            response = await _session().request(
                request.method,
                URL(str(request.url), encoded=True),  # or it would be spelt anew
                headers=headers,
                data=body or None,
                allow_redirects=False,
                ssl=self._trust,
                proxy=self._proxy or None,
                proxy_headers=self._for_proxy,
            )
        except aiohttp.ClientError as error:
            raise self._explain(error) from None
        if self._proxy and response.status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
            response.close()
            raise self._turned_away(response.status)
        return httpx2.Response(response.status, headers=response.raw_headers, stream=_Body(response), request=request)

    def _explain(self, error: aiohttp.ClientError) -> Exception:
        """What may pass is an httpx2 fault, and what needs a setting changed is a Problem."""
        match error:
            case aiohttp.ClientConnectorCertificateError():
                return _distrusted(error.host, error.certificate_error)
            case aiohttp.ClientConnectorSSLError():
                advice = "If it serves plain HTTP, begin its URL with http://."
                reason = getattr(error.os_error, "reason", "")
                return Unreachable(
                    "tls_failed", f"No TLS connection to {error.host} could be made ({reason}). {advice}"
                )
            case aiohttp.ClientHttpProxyError():
                return self._turned_away(error.status)
            case aiohttp.ClientProxyConnectionError():
                return httpx2.ConnectError(f"the proxy {self._proxy} does not answer")
            case aiohttp.ClientConnectorError() | aiohttp.ConnectionTimeoutError() | aiohttp.InvalidURL():
                return httpx2.ConnectError(str(getattr(error, "os_error", error)))
        return httpx2.ReadError(str(error))

    def _turned_away(self, status: int) -> Exception:
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return httpx2.ConnectError(f"the proxy {self._proxy} could not get through to it, and answered {status}")
        if status in (HTTPStatus.PROXY_AUTHENTICATION_REQUIRED, HTTPStatus.UNAUTHORIZED):  # Tinyproxy sends both
            detail = f"The proxy {self._proxy} wants a valid login ({status}). Check its user name and password."
            return Unreachable("proxy_auth_failed", detail)
        detail = f"The proxy {self._proxy} refused the connection ({status}). Have this host and port allowed there."
        return Unreachable("proxy_refused", detail)


def _distrusted(host: str, error: Exception) -> Unreachable:
    reason = str(getattr(error, "verify_message", error)).rstrip(".")
    if getattr(error, "verify_code", None) in _UNKNOWN_ISSUER:
        advice = "If a private authority issued it, give that authority's certificate with the model."
        return Unreachable("tls_untrusted", f"The certificate of {host} is not trusted ({reason}). {advice}")
    advice = "Use the name that it was issued for, or have it issued anew."
    return Unreachable("tls_invalid", f"The certificate of {host} is not valid ({reason}). {advice}")
