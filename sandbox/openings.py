"""Reads what a client says first to the setup's proxy.

Many hosts can share one address, and are told apart by the name that the client gives. So that name must be the one
that was allowed.
"""

import ipaddress
import re
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from tenants.problems import Forbidden, Invalid

LONGEST_OPENING = 32 * 2**10
_TLS_HANDSHAKE = b"\x16"
_REQUEST = re.compile(rb"([A-Z]+) ([!-~]+) HTTP/1\.[01]")
_PASSED_ON = re.compile(rb"(?!host:|connection:|keep-alive:|upgrade:|proxy-)[!-9;-~]+:", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: list[bytes]
    rest: bytes  # what has come after its head

    def destination(self) -> tuple[str, int]:
        with suppress(ValueError):
            url = urlsplit("http://" * (self.method == "CONNECT") + self.target)
            host, port = (url.hostname or "").removesuffix("."), url.port or 80
            if url.scheme == "http" and 0 < len(host) <= 253:
                return host, port
        raise _not_understood()

    def addressed_to(self, host: str, port: int) -> bytes:
        """As it is sent on. It is its connection's last, since the next would go unread."""
        path = "/" + re.sub(r"^(?i:http)://[^/?]*", "", self.target).removeprefix("/")
        start = f"{self.method} {path} HTTP/1.1\r\nHost: {host}{f':{port}' * (port != 80)}\r\nConnection: close"
        return b"\r\n".join((start.encode(), *filter(_PASSED_ON.match, self.headers), b"", self.rest))


def read_request(client: socket.socket, received: bytes = b"") -> Request:
    while b"\r\n\r\n" not in received and len(received) < LONGEST_OPENING:
        received += _more(client)
    head, whole, rest = received.partition(b"\r\n\r\n")
    line, *headers = head.splitlines() or [b""]
    if not (whole and (found := _REQUEST.fullmatch(line))):
        raise _not_understood()
    return Request(found[1].decode(), found[2].decode(), headers, rest)


def read_tunnelled(client: socket.socket, received: bytes, host: str, port: int) -> bytes:
    """What to send first through a tunnel, which carries TLS or plain HTTP, and only for its own host."""
    received = received or _more(client)
    if not received.startswith(_TLS_HANDSHAKE):
        return read_request(client, received).addressed_to(host, port)
    name, received = _read_hello(client, received)
    if name != host and (name or not _is_address(host)):  # a client names no server that it knows by its address
        raise Forbidden("wrong_server_name", f"A TLS connection to {host} asked for {name or 'no name'}.")
    return received


def _read_hello(client: socket.socket, received: bytes) -> tuple[str, bytes]:
    """The server's name, and all that was read. OpenSSL reads the hello as a server would, and is then dropped."""
    names, context, incoming = list[str](), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.MemoryBIO()
    context.sni_callback = lambda _, name, __: names.append(name or "")
    reader = context.wrap_bio(incoming, ssl.MemoryBIO(), server_side=True)
    incoming.write(received)
    with suppress(ssl.SSLError):  # having no certificate, it fails once it has read the name
        while not names and len(received) < LONGEST_OPENING:
            try:
                reader.do_handshake()
            except ssl.SSLWantReadError:
                incoming.write(chunk := b"" if names else _more(client))
                received += chunk
    if not names:
        raise _not_understood()
    return names[0].lower().removesuffix("."), received


def _more(client: socket.socket) -> bytes:
    if not (chunk := client.recv(4096)):
        raise ConnectionResetError
    return chunk


def _is_address(host: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(host))
    return False


def _not_understood() -> Invalid:
    detail = "This proxy takes requests for a whole http:// URL, and CONNECT for HTTP or for TLS 1.2 or later."
    return Invalid("not_a_proxy_request", detail)
