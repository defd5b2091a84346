"""HTTP to a URL that a tenant gave. Only addresses that the egress rule allows are dialled, redirects included.

A refusal is the rule's own Problem, `private_address` or `unknown_host`. Any other fault is an `httpx2.RequestError`.
"""

import ssl
import time
from functools import cache, lru_cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpcore2
import httpx2

from tenants import egress

LARGEST_ANSWER = 2**20
_PIECE = 2**14
_NOT_ANSWERING = (httpcore2.ConnectError, httpcore2.ConnectTimeout)


@cache
def trust() -> ssl.SSLContext:
    """The system's authorities, or those that the operator names in SSL_CERT_FILE."""
    return httpx2.create_ssl_context()


@lru_cache(maxsize=64)
def trust_with(certificates: str) -> ssl.SSLContext:
    """Those, and the ones in this PEM text. An intermediate's or the server's own certificate will do."""
    context = httpx2.create_ssl_context()
    context.load_verify_locations(cadata=certificates)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


class _Exchange(httpcore2.NetworkStream):
    """One request's connection. A timeout on each read or write would let a server drip for ever."""

    def __init__(self, stream: httpcore2.NetworkStream, deadline: float, largest: int) -> None:
        self._stream, self._deadline, self._largest, self._received = stream, deadline, largest, 0

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data = self._stream.read(max_bytes, _left(self._deadline))
        self._received += len(data)
        if self._received > self._largest:
            raise httpcore2.ReadError(f"The answer is longer than {self._largest:,} bytes.")
        return data

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), _PIECE):
            self._stream.write(buffer[start : start + _PIECE], _left(self._deadline))

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        secured = self._stream.start_tls(ssl_context, server_hostname, _left(self._deadline))
        return _Exchange(secured, self._deadline, self._largest)

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise httpcore2.ReadTimeout("timed out")
    return seconds


class _Dialler(httpcore2.SyncBackend):
    def __init__(self, largest: int) -> None:
        self._largest = largest

    def connect_tcp(self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any) -> _Exchange:
        deadline = time.monotonic() + (timeout or 60)
        *others, last = egress.resolve(host)
        for address in others:
            try:
                return _Exchange(super().connect_tcp(address, port, _left(deadline) / 2), deadline, self._largest)
            except _NOT_ANSWERING:
                continue
        return _Exchange(super().connect_tcp(last, port, _left(deadline)), deadline, self._largest)


# httpx2 has no argument for the dialler, so the transport is given its pool.
class _Transport(httpx2.HTTPTransport):
    def __init__(self, largest: int) -> None:
        self._pool = httpcore2.ConnectionPool(
            ssl_context=trust(), max_connections=None, max_keepalive_connections=0, network_backend=_Dialler(largest)
        )


def _refuse_compressed(response: httpx2.Response) -> None:
    if response.headers.get("Content-Encoding", "identity") != "identity":  # it could unpack to any size
        raise httpx2.DecodingError("The answer is compressed, which was not asked for.", request=response.request)


def client(largest: int = LARGEST_ANSWER) -> httpx2.Client:
    """For short calls, and cheap to make. `timeout`, 10 s unless given, covers a request from dial to last byte."""
    return httpx2.Client(
        transport=_Transport(largest),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=10,
        max_redirects=3,
        headers={"User-Agent": "Countersign", "Accept-Encoding": "identity"},
        event_hooks={"response": [_refuse_compressed]},
        trust_env=False,
    )


@lru_cache(maxsize=256)
def streaming_transport(proxy: str = "", proxy_login: str = "", certificates: str = "") -> httpx2.AsyncBaseTransport:
    """Open connections are shared by all that have the same three settings."""
    from tenants.streaming import Transport  # noqa: PLC0415 - aiohttp is slow to load, and few commands need it

    return Transport(proxy, proxy_login, certificates)
