"""Servers that stand before a scripted model: one that speaks TLS, and a forward proxy. Each reaches one own port."""

import select
import socket
import ssl
import threading
from base64 import b64encode
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Relay(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, onward_url, certificate=None):
        super().__init__(("127.0.0.1", 0), BaseRequestHandler)
        self._onward, self._tls = ("127.0.0.1", urlsplit(onward_url).port), None
        if certificate:
            certificate.configure_cert(tls := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH))
            self._tls = tls
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, client, _):
        with suppress(OSError), self._tls.wrap_socket(client, server_side=True) if self._tls else client as near:
            if (first := self.admit(near)) is not None:
                with socket.create_connection(self._onward) as far:
                    far.sendall(first)
                    _pipe(near, far)

    def admit(self, client):
        """What to send on first, or None to hang up."""
        return b""

    def close(self):
        self.shutdown()
        self.server_close()


class ForwardProxy(Relay):
    def __init__(self, onward_url, certificate=None, *, login=None, refusal=None):
        self.heads, self._login, self._refusal = [], login, refusal
        super().__init__(onward_url, certificate)

    def admit(self, client):
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            if not (byte := client.recv(1)):
                return None
            head += byte
        self.heads.append(head.decode())
        known = not self._login or b"Basic " + b64encode(self._login.encode()) in head
        if status := self._refusal if known else 407:
            client.sendall(b"HTTP/1.1 %d No\r\nContent-Length: 0\r\n\r\n" % status)
            client.recv(65536)  # or unread bytes would reset the connection
            return None
        if head.startswith(b"CONNECT "):
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            return b""
        return head


def _pipe(one, other):
    while True:
        for source in select.select([one, other], [], [])[0]:
            if not (data := source.recv(2**16)):
                return
            (other if source is one else one).sendall(data)
