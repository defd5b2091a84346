"""The only way out of a sandbox: an HTTP proxy that dials the listed hosts and no others.

The sandbox keeps its empty network namespace. Before the command starts, a few lines run inside it open a listening
socket on its loopback and hand that to the server, which then accepts on it from outside.
"""

import re
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from sandbox.isolation import PATH
from sandbox.mounts import CERTIFICATES
from sandbox.openings import read_request, read_tunnelled
from tenants.problems import Conflict, Forbidden, Invalid, Problem, Unreachable

PORT = 3128
MOST_CONNECTIONS = 128
MOST_NOTED = 50
DIAL_SECONDS = 15
VARIABLES = {
    **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), f"http://127.0.0.1:{PORT}"),
    **dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"), CERTIFICATES),
}
_NAME = r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*"
_ENTRY = re.compile(rf"(?P<name>(?:\*\.(?=[^.]+\.))?{_NAME})(?::(?P<port>[1-9][0-9]{{0,4}}))?")
_HAND_OVER = f"""
import os, signal, socket, sys
with socket.socket(fileno=int(sys.argv[1])) as server, socket.create_server(("127.0.0.1", {PORT})) as listener:
    socket.send_fds(server, [b"."], [listener.fileno()])
for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)
try:
    os.execvp(sys.argv[2], sys.argv[2:])
except OSError as error:
    sys.exit(f"{{sys.argv[2]}}: {{error.strerror}}")
"""


def check_entry(entry: str) -> str:
    found = _ENTRY.fullmatch(entry := entry.lower())
    if not found or int(found["port"] or 0) > 65535:
        raise Invalid("invalid_host", f"{entry!r} is not a host. Write example.com, example.com:8443 or *.example.com.")
    return entry


def is_listed(host: str, port: int, entries: Sequence[str]) -> bool:
    """An entry without a port opens 80 and 443. `*.` stands for any names beneath, and not for the domain itself."""
    for name, _, listed in (entry.partition(":") for entry in entries):
        ports = (int(listed),) if listed else (80, 443)
        if port in ports and (host.endswith(name[1:]) if name.startswith("*.") else host == name):
            return bool(re.fullmatch(_NAME, host))
    return False


class Proxy:
    """Serves one command. `resolve` gives the addresses of a host that may be dialled, or raises a Problem."""

    def __init__(self, entries: Sequence[str], resolve: Callable[[str], Sequence[str]]) -> None:
        self.reached: set[str] = set()
        self.refused: dict[str, str] = {}  # with the reason
        self._entries, self._resolve = entries, resolve
        self._outside, self._inside = socket.socketpair()
        self.descriptor = self._inside.fileno()
        self._room = threading.Semaphore(MOST_CONNECTIONS)
        self._lock, self._closed = threading.Lock(), False
        self._sockets = {self._outside}
        threading.Thread(target=self._accept, name="proxy", daemon=True).start()

    def wrap(self, command: Sequence[str]) -> list[str]:
        """The command, for a sandbox that is given `descriptor`."""
        pythons = (Path(folder, "python3") for folder in PATH.split(":"))
        python = next((path for path in pythons if path.exists() and path.resolve().is_relative_to("/usr")), None)
        if python is None:
            raise Conflict("no_sandbox", "A setup with hosts needs python3 in /usr. The operator can install it.")
        return [str(python), "-I", "-S", "-c", _HAND_OVER, str(self.descriptor), *command]

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for each in self._sockets:
                _shut(each)
        self._inside.close()

    def _hold(self, held: socket.socket) -> socket.socket:
        with self._lock:
            if self._closed:
                held.close()
                raise ConnectionAbortedError
            self._sockets.add(held)
        return held

    def _drop(self, held: socket.socket) -> None:
        with self._lock:
            self._sockets.discard(held)
            _shut(held)
            held.close()

    def _accept(self) -> None:
        _, descriptors, _, _ = socket.recv_fds(self._outside, 1, 1, socket.MSG_CMSG_CLOEXEC)
        self._drop(self._outside)
        for descriptor in descriptors:
            listener = socket.socket(fileno=descriptor)
            with suppress(OSError):
                self._hold(listener)
                while self._room.acquire():
                    client = self._hold(listener.accept()[0])
                    threading.Thread(target=self._serve, args=(client,), name="proxy", daemon=True).start()
            self._drop(listener)

    def _serve(self, client: socket.socket) -> None:
        try:
            with suppress(OSError):
                try:
                    self._relay(client)
                except Problem as problem:
                    body = f"{problem.detail}\n".encode()
                    status = 502 if isinstance(problem, Unreachable) else 403
                    head = b"HTTP/1.1 %d Refused by Countersign\r\nConnection: close\r\nContent-Length: %d\r\n\r\n"
                    client.sendall(head % (status, len(body)) + body)
        finally:
            self._drop(client)
            self._room.release()

    def _relay(self, client: socket.socket) -> None:
        request = read_request(client)
        host, port = request.destination()
        place = host if port in (80, 443) else f"{host}:{port}"
        with self._noting_refusal(place), self._dial(host, port, place) as upstream:
            if request.method == "CONNECT":
                client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
                opening = read_tunnelled(client, request.rest, host, port)
            else:
                opening = request.addressed_to(host, port)
            with self._lock:
                if len(self.reached) < MOST_NOTED and not self._closed:
                    self.reached.add(place)
            upstream.sendall(opening)
            _join(client, upstream)

    @contextmanager
    def _noting_refusal(self, place: str) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            with self._lock:
                if len(self.refused) < MOST_NOTED and not self._closed:
                    self.refused[place] = problem.detail
            raise

    @contextmanager
    def _dial(self, host: str, port: int, place: str) -> Iterator[socket.socket]:
        """The list is asked before DNS is, since a look-up would itself carry data out."""
        if not is_listed(host, port, self._entries):
            raise Forbidden("host_not_listed", f"{place} is not among the setup's hosts.")
        upstream = self._hold(_connect(self._resolve(host), port, place))
        try:
            yield upstream
        finally:
            self._drop(upstream)


def _connect(addresses: Sequence[str], port: int, place: str) -> socket.socket:
    for address in addresses:
        with suppress(OSError):
            upstream = socket.create_connection((address, port), DIAL_SECONDS)
            upstream.settimeout(None)
            return upstream
    raise Unreachable("host_unreachable", f"{place} did not answer.")


def _join(client: socket.socket, upstream: socket.socket) -> None:
    """Until the host has said all that it will."""
    sending = threading.Thread(target=_pump, args=(client, upstream), name="proxy", daemon=True)
    sending.start()
    _pump(upstream, client)
    _shut(client)
    _shut(upstream)
    sending.join()


def _pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(2**17):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _shut(each: socket.socket) -> None:
    """Unlike closing, this wakes the threads that wait on it."""
    with suppress(OSError):
        each.shutdown(socket.SHUT_RDWR)
