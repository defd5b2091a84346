"""A scripted model server, over real HTTP. It speaks Chat Completions, Responses and Anthropic's Messages."""

import itertools
import json
import re
import select
import socket
import threading
import time
import zlib
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support import model_events, model_rules

KEY = "model-key-0123456789"
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
_ids = itertools.count(1)
_OTHER_APIS = {
    "POST /v1/responses": (model_rules.of_responses, model_events.Responses),
    "POST /v1/messages": (model_rules.of_messages, model_events.Messages),
}


class Gate:
    """Put in a reply, it holds the stream there until it is opened or the client hangs up."""

    def __init__(self):
        self.reached, self.opened, self.hung_up = threading.Event(), threading.Event(), threading.Event()

    def wait_until_reached(self):
        assert self.reached.wait(90), "The model was never called."

    def open(self):
        self.opened.set()


@dataclass
class Reply:
    """Parts are chunks (dicts), raw bytes and gates."""

    parts: list
    status: int = 200
    headers: dict = field(default_factory=dict)

    def held_by(self, gate, after=0):
        return Reply([*self.parts[:after], gate, *self.parts[after:]], self.status, self.headers)

    def after_thinking(self, *pieces):
        return Reply([*(chunk(reasoning_content=piece) for piece in pieces), *self.parts], self.status, self.headers)


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def ending(finish, usage=USAGE):
    return [chunk(finish), {"choices": [], "usage": usage}, b"data: [DONE]\n\n"]


def say(*pieces, usage=USAGE):
    return Reply([*(chunk(content=piece) for piece in pieces), *ending("stop", usage)])


def calls(*wanted, text="", finish="tool_calls"):
    """Each call is a name with its arguments, as a dict or as raw text."""
    parts = [chunk(content=text)] if text else []
    for index, (name, arguments) in enumerate(wanted):
        function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
        parts.append(chunk(tool_calls=[{"index": index, "id": f"call_{next(_ids)}", "function": function}]))
    return Reply([*parts, *ending(finish)])


def call(tool, /, **arguments):
    return calls((tool, arguments))


def error(status, message="No.", headers=None, **fields):
    body = json.dumps({"error": {"message": message, **fields}}).encode()
    return Reply([body], status, {"Content-Type": "application/json", **(headers or {})})


def whole(value):
    """An answer that is not streamed."""
    return Reply([json.dumps(value).encode()], headers={"Content-Type": "application/json"})


def vector_of(text, length=64):
    """Texts that share words lie close together."""
    vector = [0.0] * length
    for word in re.findall(r"\w+", text.lower()) or [""]:
        vector[zlib.crc32(word.encode()) % length] += 1
    return vector


class ScriptedModel:
    """Gives the scripted replies in turn, then `otherwise`. A reply may be a function of the request."""

    def __init__(self):
        self.replies, self.bodies, self.headers = deque(), [], []
        self.arrived_at, self.answered_at = [], []
        self.closed, self.otherwise, self.keys = False, say("Done."), [KEY]
        self.request_lines, self.refusals = [], []
        self.rules = []  # Chat Completions has no rules but these, which keeps it quick
        self.models, self.page_size, self.listings = [{"id": "scripted"}], None, deque()  # `listings` are given first
        self.vector_of, self.embedded, self.embeddings = vector_of, [], deque()  # and so are `embeddings`
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *replies):
        self.replies.extend(replies)

    @property
    def requests(self):
        return [json.loads(body) for body in self.bodies]

    @property
    def messages(self):
        """Those of the last request."""
        return json.loads(self.bodies[-1])["messages"]

    @property
    def tool_results(self):
        return [message["content"] for message in self.messages if message["role"] == "tool"]

    @property
    def offered(self):
        return {tool["function"]["name"] for tool in json.loads(self.bodies[-1])["tools"]}

    @property
    def everything_sent(self):
        return json.dumps(self.requests, ensure_ascii=False)

    def answer(self, route, body):
        rules, player = _OTHER_APIS.get(route, (None, None))
        for rule in filter(None, (rules, *self.rules)):
            if fault := next(rule(json.loads(body)), None):
                self.refusals.append(fault)
                return error(400, fault, type="invalid_request_error")
        reply = self.replies.popleft() if self.replies else self.otherwise
        reply = reply(json.loads(body)) if callable(reply) else reply
        if not player or reply.status != 200:
            return reply
        return Reply(list(player(json.loads(body)).play(reply.parts)), headers=reply.headers)

    def list_models(self, query):
        if self.listings:
            return self.listings.popleft()
        after = query.get("after_id") or query.get("after")
        rest = self.models[[each["id"] for each in self.models].index(after) + 1 :] if after else self.models
        page = rest[: self.page_size]
        return whole({"data": page, "has_more": page != rest, "last_id": page[-1]["id"] if page else None})

    def embed(self, request):
        """`embedded` gets each request's texts."""
        self.embedded.append(texts := request["input"])
        if self.embeddings:
            return self.embeddings.popleft()
        if not all(texts):
            return error(400, "'$.input' is invalid.")
        rows = [{"index": index, "embedding": self.vector_of(text)} for index, text in enumerate(texts)]
        tokens = sum(len(text) // 4 + 1 for text in texts)
        return whole({"data": rows, "usage": {"prompt_tokens": tokens, "total_tokens": tokens}})

    def close(self):
        self.closed = True
        self._server.shutdown()
        self._server.server_close()


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n".encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.do_POST()

    def do_POST(self):
        model, body = self.server.model, self.rfile.read(int(self.headers["Content-Length"] or 0))
        model.request_lines.append(self.requestline)
        url = urlsplit(self.path)
        route = f"{self.command} {url.path}"
        if route not in ("POST /v1/chat/completions", "POST /v1/embeddings", "GET /v1/models", *_OTHER_APIS):
            reply = error(404, "No such route.")
        elif route == "POST /v1/messages" and not self.headers["anthropic-version"]:
            reply = error(400, "anthropic-version: header is required")
        elif self.headers["Authorization"] not in [f"Bearer {key}" for key in model.keys]:
            reply = error(401, f"Incorrect API key provided: {self.headers['Authorization']}", code="invalid_api_key")
        elif route == "GET /v1/models":
            reply = model.list_models(dict(parse_qsl(url.query)))
        elif route == "POST /v1/embeddings":
            reply = model.embed(json.loads(body))
        else:
            model.arrived_at.append(time.perf_counter())
            model.bodies.append(body)
            model.headers.append(self.headers)
            reply = model.answer(route, body)
        try:
            self._send(reply(json.loads(body)) if callable(reply) else reply)
        except ConnectionError:
            self.close_connection = True

    def _send(self, reply):
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "text/event-stream",
            "Transfer-Encoding": "chunked",
            **reply.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        for part in reply.parts:
            if isinstance(part, Gate):
                self._hold(part)
            else:
                data = part if isinstance(part, bytes) else _event(part)
                self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        self.server.model.answered_at.append(time.perf_counter())
        self.wfile.write(b"0\r\n\r\n")

    def _hold(self, gate):
        gate.reached.set()
        while not gate.opened.wait(0.005):
            readable = select.select([self.connection], [], [], 0)[0]
            if self.server.model.closed or (readable and not self.connection.recv(1, socket.MSG_PEEK)):
                gate.hung_up.set()
                raise ConnectionError
