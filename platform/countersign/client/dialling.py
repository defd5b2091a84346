"""Opens connections to one server, through the proxy and with the certificates that the usual variables name."""

import os
import re
import ssl
from base64 import b64encode
from functools import cached_property
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import SplitResult, unquote, urlsplit

from countersign.client.errors import Misconfigured

CONNECT_SECONDS = 10
_PORTS = {"http": 80, "https": 443}
_BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def server_url(text: str) -> str:
    """One spelling for each server. The message quotes nothing, since a token may have been put in its place."""
    try:
        parts = urlsplit(text.strip())
        host, port = parts.hostname or "", parts.port
        host = host if host.isascii() else host.encode("idna").decode()
    except ValueError:
        host = ""
    if not host or parts.scheme not in _PORTS or "@" in parts.netloc or re.search(r"[^!-~]|[?#]", host + parts.path):
        raise Misconfigured("The server's URL must be like https://countersign.example.com, with no password in it.")
    address = (f"[{host}]" if ":" in host else host) + ("" if port in (None, _PORTS[parts.scheme]) else f":{port}")
    return f"{parts.scheme}://{address}{parts.path.rstrip('/').removesuffix('/api')}"


class Dialler:
    def __init__(self, url: str) -> None:
        self.url, self._server = url, urlsplit(url)
        self._proxy = _proxy_for(self._server)
        self.way = f" through the proxy {self._proxy.hostname}" if self._proxy else ""
        relayed = self._proxy and self._server.scheme == "http"
        self.prefix = url if relayed else self._server.path
        self.headers = self._proxy_headers() if relayed else {}

    def connect(self, seconds_to_answer: float) -> HTTPConnection:
        host, port = _address_of(self._proxy or self._server)
        if self._server.scheme == "http":
            connection = HTTPConnection(host, port, CONNECT_SECONDS)
        else:
            connection = HTTPSConnection(host, port, timeout=CONNECT_SECONDS, context=self._trust)
            if self._proxy:
                connection.set_tunnel(*_address_of(self._server), self._proxy_headers())
        try:
            connection.connect()
            connection.sock.settimeout(seconds_to_answer)
        except BaseException:
            connection.close()
            raise
        return connection

    def _proxy_headers(self) -> dict[str, str]:
        if not (self._proxy and self._proxy.username):
            return {}
        login = unquote(f"{self._proxy.username}:{self._proxy.password or ''}")
        return {"Proxy-Authorization": f"Basic {b64encode(login.encode()).decode()}"}

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        """A named file takes the place of the system's, as in curl. Each is read once: that takes up to 0.1 s."""
        named = {os.environ[name]: name for name in reversed(_BUNDLES) if os.environ.get(name)}
        if not named:
            return ssl.create_default_context()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for path, name in named.items():
            try:
                context.load_verify_locations(*((None, path) if os.path.isdir(path) else (path,)))  # noqa: PTH112
            except OSError as error:
                raise Misconfigured(f"{name} names no file of PEM certificates: {error}.") from None
        if folder := os.environ.get("SSL_CERT_DIR") or ssl.get_default_verify_paths().capath:
            context.load_verify_locations(capath=folder)
        return context


def _address_of(parts: SplitResult) -> tuple[str, int]:
    return parts.hostname or "", parts.port or _PORTS[parts.scheme]


def _proxy_for(server: SplitResult) -> SplitResult | None:
    if not any(name.lower().endswith("_proxy") for name in os.environ):
        return None
    from urllib.request import getproxies, proxy_bypass  # noqa: PLC0415  # slow to import, and few need it

    proxies = getproxies()
    if not (named := proxies.get(server.scheme) or proxies.get("all")) or proxy_bypass(server.netloc):
        return None
    try:
        proxy = urlsplit(named if "://" in named else f"http://{named}")
        if proxy.scheme == "http" and all(_address_of(proxy)):
            return proxy
    except ValueError:
        pass
    raise Misconfigured(f"The proxy must be like http://host:port. To go round it, add {server.hostname} to NO_PROXY.")
