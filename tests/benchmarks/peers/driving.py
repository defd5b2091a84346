"""What the drivers share. Each does as little as a client can, since it runs on the cores that are being measured.

A contender has `start`, which returns when it is ready, `set_up`, `open`, `read_call`, `roots` and `end`. `open` gives
a session with a client watching, which has `prompt`, `stop`, `wait` and `close`.
"""

import http.client
import json
import select
import socket
import threading
import time
from contextlib import closing, suppress

import psutil

from tests.benchmarks.peers.model import PATIENCE, Refused


class Watcher:
    """Reads all that a session tells its client, and counts the `signs` in it."""

    def __init__(self, read, *signs):
        self._seen, self._open = {sign: threading.Semaphore(0) for sign in signs}, True
        self._last = b""
        threading.Thread(target=self._watch, args=[read], daemon=True).start()

    def _watch(self, read):
        with suppress(OSError):
            while data := read(1 << 16):
                for sign, seen in self._seen.items():
                    for _ in range((self._last[1 - len(sign) :] + data).count(sign)):
                        seen.release()
                self._last = self._last[-200:] + data
        self._open = False

    def wait(self, sign):
        for _ in range(PATIENCE):
            if self._seen[sign].acquire(timeout=1):
                return
            if not self._open:
                break
        raise Refused(f"Its client never saw {sign.decode()}. The last it saw was: {self._last[-500:]!r}")


class Commands(http.client.HTTPConnection):
    """A connection that is open before the clock starts."""

    def __init__(self, port, headers):
        super().__init__("127.0.0.1", port, timeout=PATIENCE)
        self.headers = {"Content-Type": "application/json", **headers}

    def post(self, path, body=None):
        if self.sock and select.select([self.sock], [], [], 0)[0]:  # the server has closed it, for being idle
            self.close()
        self.request("POST", path, json.dumps(body or {}).encode(), self.headers)
        response = self.getresponse()
        text = response.read()
        if response.status >= 300:
            raise Refused(f"POST {path} answered {response.status}: {text[:1000]!r}")
        return json.loads(text or "null")


def open_stream(port, path, headers):
    """A socket on which the answer to a GET has begun."""
    stream = socket.create_connection(("127.0.0.1", port))
    lines = "".join(f"{name}: {value}\r\n" for name, value in {"Host": f"127.0.0.1:{port}", **headers}.items())
    stream.sendall(f"GET {path} HTTP/1.1\r\n{lines}\r\n".encode())
    if (answer := stream.recv(4096))[9:12] not in (b"200", b"101"):
        raise Refused(f"GET {path} answered {answer!r}")
    return stream


def close_stream(stream):
    with suppress(OSError):
        stream.shutdown(socket.SHUT_RDWR)  # which wakes its reader, as closing alone would not
    stream.close()


def wait_until(ready, process, log):
    """Asks often and evenly, since the wait is what is timed."""
    deadline = time.monotonic() + PATIENCE
    while not ready():
        if process.poll() is not None or time.monotonic() > deadline:
            raise Refused(f"It did not start:\n{log.read_text()[-3000:]}")
        time.sleep(0.01)


def answers(port, path):
    with suppress(OSError), closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    return False


def _total(contender, measure):
    roots, total = {process.pid for process in contender.roots()}, 0
    children = {}
    for process in psutil.process_iter(["ppid"]):
        children.setdefault(process.info["ppid"], []).append(process.pid)
    family = list(roots)
    for pid in family:
        family += children.get(pid, ())
        with suppress(psutil.NoSuchProcess):
            total += measure(psutil.Process(pid))
    return total


def megabytes(contender):
    """Of all its processes. A page that several share counts once."""
    return _total(contender, lambda process: process.memory_full_info().pss) / 1e6


def processor_seconds(contender):
    return _total(contender, lambda process: sum(process.cpu_times()[:4]))


def settle(contender, pause=0.1, most=30):
    """Waits until it has done whatever it does in the background."""
    deadline, used = time.monotonic() + most, processor_seconds(contender)
    while time.monotonic() < deadline:
        time.sleep(pause)
        before, used = used, processor_seconds(contender)
        if used - before < pause * 0.15:
            return
