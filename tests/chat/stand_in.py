"""What the local Slack and Feishu share: an HTTP server, the bot's messages, and faults to order."""

import itertools
import json
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.api import Client
from tests.support.waiting import wait_for

numbers = itertools.count(100_000)


@dataclass
class View:
    """A message as a person sees it. A button's label leads to its value or its URL."""

    title: str
    lines: str
    code: str
    buttons: dict


@dataclass
class Message:
    id: str
    channel: str
    root: str
    bodies: list = field(default_factory=list)
    views: list = field(default_factory=list)

    def __getattr__(self, name):
        return getattr(self.views[-1], name)


class StandIn:
    """`faults` are used up by posts and updates: each is a function of the real answer's maker."""

    def __init__(self):
        self.messages, self.calls, self.faults, self.complaints = [], [], deque(), []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        assert not self.complaints

    def connect(self, owner, **fields):
        self.app = owner.post("/api/chats", {**self.settings, **fields}, expect=201)
        return self.attach(owner, self.app["id"])

    def attach(self, owner, id):
        self.owner, self.id, self.path = owner, id, f"/api/chats/{id}"
        self._caller = Client(owner.url)
        return self

    def deliver(self, body, headers, expect=200):
        response = self._caller.send("POST", self.path.replace("/api/", "/api/inbound/"), content=body, headers=headers)
        assert response.status_code == expect, response.text
        return response.json()

    def write(self, answer):
        return self.faults.popleft()(answer) if self.faults else answer()

    def keep(self, message, body):
        message.views.append(self.view_of(body))
        message.bodies.append(body)
        if not any(message is each for each in self.messages):
            self.messages.append(message)

    def shown(self, channel, title=""):
        return [each for each in self.messages if each.channel == channel and title in each.title]

    def awaited(self, channel, title, count=1):
        """The last of that many."""
        wait_for(lambda: len(self.shown(channel, title)) >= count, f"{title!r} in {channel}")
        return self.shown(channel, title)[count - 1]

    def everything_in(self, channel):
        return json.dumps([each.bodies for each in self.shown(channel)], ensure_ascii=False)

    def log(self):
        """Oldest first, once all is handled."""

        def settled():
            rows = self.owner.list(f"{self.path}/deliveries")
            return all(row["status"] != "pending" for row in rows) and [rows[::-1]]

        return wait_for(settled, "the deliveries")[0]

    def last(self):
        return self.log()[-1]


def lose_the_answer(answer):
    answer()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stand_in, body = self.server.stand_in, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        stand_in.calls.append((time.time(), self.command, self.path))
        try:
            answer = stand_in.answer(self.command, self.path, self.headers, body)
        except Exception as error:
            stand_in.complaints.append(repr(error))
            raise
        if answer:
            status, value, headers = answer
            self.send_response(status)
            for name, text in {"Content-Type": "application/json; charset=utf-8", **headers}.items():
                self.send_header(name, text)
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

    do_GET = do_PATCH = do_POST

    def log_message(self, *_):
        pass
