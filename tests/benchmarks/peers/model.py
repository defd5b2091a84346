"""The scripted model that all contenders call. It takes the times, and keeps each request to be checked afterwards.

It speaks Chat Completions. While the clock runs it parses nothing, and a reply is one write of bytes made beforehand.
"""

import re
import socket
import socketserver
import threading
import time
from contextlib import suppress

import orjson

from tests.benchmarks.peers.work import text_of

PATIENCE = 600
_NAME = re.compile(rb"Follow script (\d+)\.")
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
_USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


class Refused(Exception):
    """The contender did not do the work, so its times mean nothing."""


def _event(delta=None, finish=None, **fields):
    choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
    chunk = {"id": "reply", "object": "chat.completion.chunk", "created": 0, "model": "scripted", "choices": choices}
    return b"data: %b\n\n" % orjson.dumps(chunk | fields)


def _chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def _reply(delta, finish):
    events = _event({"role": "assistant", **delta}) + _event({}, finish) + _event(usage=_USAGE) + b"data: [DONE]\n\n"
    return _HEAD + _chunk(events) + _chunk(b"")


def _call(id, tool, arguments):
    function = {"name": tool, "arguments": orjson.dumps(arguments).decode()}
    return _reply({"tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]}, "tool_calls")


class Script:
    """One run: it reads each path in a turn of its own, and then answers.

    `gate` holds back the first reply. A script that is `endless` begins a reply, and waits for the caller to hang up.
    """

    def __init__(self, number, paths, read_call, gate, endless):
        self.prompt, self.paths, self.gate, self.endless = f"Follow script {number}.", paths, gate, endless
        self.replies = [_call(f"call_{number}_{turn}", *read_call(path)) for turn, path in enumerate(paths)]
        self.replies.append(_reply({"content": "Done."}, "stop"))
        self.bodies, self.asked_at, self.answered_at, self.hung_up_at = [], [], [], None
        self.asked, self.hung_up = threading.Event(), threading.Event()

    def answer(self, connection, body, arrived):
        turn = len(self.bodies)
        self.bodies.append(body)
        self.asked_at.append(arrived)
        self.asked.set()
        if self.gate and not turn:
            self.gate.wait(PATIENCE)
        if self.endless:
            connection.sendall(_HEAD + _chunk(_event({"role": "assistant", "content": "Let me see"})))
            with suppress(ConnectionError):
                connection.recv(1)
            self.hung_up_at = time.perf_counter()
            self.hung_up.set()
        else:
            # Before the write, since the caller may be given the processor before the write returns.
            self.answered_at.append(time.perf_counter())
            connection.sendall(self.replies[min(turn, len(self.paths))])

    def gaps(self):
        """Milliseconds from each reply to the last byte of the next request."""
        return [(asked - at) * 1000 for at, asked in zip(self.answered_at, self.asked_at[1:], strict=False)]

    def check(self):
        """Each request must hold every line of every file that was read before it."""
        if len(self.bodies) != len(self.replies):
            raise Refused(f"It made {len(self.bodies)} requests, where the work takes {len(self.replies)}.")
        whole = {}
        for turn, body in enumerate(self.bodies):
            results = [_text(each["content"]) for each in orjson.loads(body)["messages"] if each["role"] == "tool"]
            if len(results) != turn:
                raise Refused(f"Request {turn + 1} holds {len(results)} tool results, and should hold {turn}.")
            for path, result in zip(self.paths, results, strict=False):
                if whole.get(path) != result and not all(line in result for line in text_of(path).splitlines()):
                    raise Refused(f"Request {turn + 1} lacks all or part of {path}. It has: {result[:300]!r}")
                whole[path] = result
        self.bodies.clear()


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.buffer = bytearray(2 << 20)  # used again and again, so that no page is first touched on the clock
        with suppress(EOFError, ConnectionError):
            while True:
                body, arrived = self._read()
                self.server.scripts[int(_NAME.findall(body[:100_000])[-1])].answer(self.request, body, arrived)

    def _read(self):
        size = 0
        while (head := self.buffer.find(b"\r\n\r\n", 0, size)) < 0:
            size += self._receive(size)
        end = head + 4 + int(_LENGTH.search(self.buffer, 0, head)[1])
        while size < end:
            size += self._receive(size)
        arrived = time.perf_counter()
        return bytes(memoryview(self.buffer)[head + 4 : end]), arrived

    def _receive(self, start):
        # A caller that writes its head and body apart must not wait for a delayed ACK. Linux forgets this setting.
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        if not (count := self.request.recv_into(memoryview(self.buffer)[start:])):
            raise EOFError
        return count


class Model(socketserver.ThreadingTCPServer):
    """A request is for the script that its last prompt names."""

    daemon_threads, request_queue_size = True, 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.url, self.scripts = f"http://127.0.0.1:{self.server_address[1]}/v1", []
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()

    def script(self, paths=(), read_call=None, *, gate=None, endless=False):
        """`read_call` gives the tool and the arguments with which the contender reads a path."""
        self.scripts.append(Script(len(self.scripts), paths, read_call, gate, endless))
        return self.scripts[-1]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
