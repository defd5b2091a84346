"""Stands between a client and the test's server, and fails as a network or a proxy does."""

import select
import socket
import socketserver
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import parse_headers
from urllib.parse import urlsplit

LOSE_ANSWER = object()  # the server gets the request, and the client hears nothing


def answer(status, body=b"", **headers):
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Scripted\r\nContent-Length: {len(body)}\r\n{lines}\r\n".encode() + body


@dataclass
class Request:
    line: str
    headers: object
    body: bytes
    at: float = field(default_factory=time.perf_counter)


class Relay(socketserver.ThreadingTCPServer):
    """Whatever host a request names, it goes only to `upstream`. So it also serves as a proxy."""

    daemon_threads = True

    def __init__(self, upstream, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.tls = ("127.0.0.1", urlsplit(upstream).port), tls
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_address[1]}"
        self.requests, self.faults, self.open = [], deque(), set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def fail(self, where, *faults):
        """For the next requests whose line holds `where`. A fault is an answer, LOSE_ANSWER, or a function to call."""
        self.faults.extend((where, fault) for fault in faults)

    def seen(self, where):
        return [request for request in self.requests if where in request.line]

    def cut(self):
        for connection in list(self.open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __exit__(self, *_):
        self.shutdown()
        self.cut()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with (
            suppress(OSError),
            relay.tls.wrap_socket(self.request, server_side=True) if relay.tls else self.request as client,
        ):
            relay.open.add(client)
            self._relay(relay, client)

    def _relay(self, relay, client):
        with client.makefile("rb") as file:
            if not (line := file.readline().decode().strip()):
                return
            headers = parse_headers(file)
            relay.requests.append(Request(line, headers, body := file.read(int(headers["Content-Length"] or 0))))
        if planned := next((each for each in relay.faults if each[0] in line), None):
            relay.faults.remove(planned)
        fault = planned and planned[1]
        if isinstance(fault, bytes):
            client.sendall(fault)
            return
        if callable(fault):
            fault()
        method, target, _ = line.split()
        with socket.create_connection(relay.upstream) as server:
            if method == "CONNECT":
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                path = urlsplit(target)._replace(scheme="", netloc="").geturl()
                fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
                server.sendall(f"{method} {path} HTTP/1.1\r\n{fields}\r\n".encode() + body)
            if fault is LOSE_ANSWER:
                server.recv(1)
                return
            while True:
                for source in select.select([client, server], [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    (server if source is client else client).sendall(data)
