"""What the stand-ins for GitHub and GitLab share: one repository, served by git itself, and what people do to it."""

import base64
import itertools
import json
import os
import re
import secrets
import subprocess
import threading
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.api import Client

PATH, REPO_ID, PAGE = "team/app", 7, 2
BOT, DEV, COLLEAGUE, STRANGER = (1, "helper-bot"), (2, "dev"), (3, "colleague"), (4, "stranger")
_ids = itertools.count(100)


def new_id():
    return next(_ids)


@dataclass
class Answer:
    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)


@dataclass
class Topic:
    number: int
    title: str
    body: str
    branch: str = ""  # of a pull request
    base: str = "main"
    open: bool = True
    fork: bool = False
    author: tuple = DEV
    comments: list = field(default_factory=list)
    remarks: list = field(default_factory=list)  # comments on its files

    @property
    def said(self):
        """By the bot."""
        return [comment["body"] for comment in self.comments if comment["by"] == BOT]


class StandIn:
    """A subclass has `kind`, `api` and `routes`, and makes the payloads that its host documents."""

    def __init__(self, origin=None, closes_within=0.01):
        self.origin, self.token = origin, f"token-{secrets.token_hex(12)}"
        self.paths, self.topics, self.hooks, self.jobs = [PATH], {}, {}, {}
        self.requests, self.faults = [], deque()  # a fault is a pattern, an answer, and whether the work is done first
        self.time = self.link_origin = self.log_url = None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.host, self.url = self, f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(closes_within,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def now(self):
        return (self.time or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%SZ")

    @property
    def pulls(self):
        return [topic for topic in self.topics.values() if topic.branch]

    def add_topic(self, title="The total is wrong", body="It adds one.", **fields):
        topic = Topic(new_id(), title, body, **fields)
        self.topics[topic.number] = topic
        return topic

    def add_comment(self, number, text, by):
        self.topics[int(number)].comments.append(comment := {"id": new_id(), "by": by, "body": text})
        return comment

    def add_remark(self, topic, path, line, text, by):
        topic.remarks.append(remark := {"id": new_id(), "by": by, "body": text, "path": path, "line": line})
        return remark

    def find_comment(self, id):
        return next((c for topic in self.topics.values() for c in topic.comments if c["id"] == int(id)), None)

    def fail(self, pattern, status, body=None, headers=None, *, after_the_work=False):
        """The next request that fits, as `METHOD path`."""
        self.faults.append((pattern, Answer(status, body, headers or {}), after_the_work))

    def protect(self, branch):
        hook = self.origin.path / "hooks" / "pre-receive"
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f'#!/bin/sh\n! grep -q " refs/heads/{branch}$" || {{ echo "{self.protected}"; exit 1; }}\n')
        hook.chmod(0o755)

    def deliver(self, name, payload, expect=202, **options):
        (hook,) = self.hooks.values()
        self.last = (name, payload)
        body = json.dumps(payload).encode()
        headers = {"Content-Type": "application/json", **self.sign(name, body, {**hook, **options})}
        response = Client(self.url).send("POST", hook["url"], content=body, headers=headers)
        assert response.status_code == expect, response.text
        return response.json()

    def page(self, rows, request):
        number = int(request.query.get("page", 1))
        following = f"{self.link_origin or self.url}{request.path}?{urlencode({**request.query, 'page': number + 1})}"
        links = {"Link": f'<{following}>; rel="next"'} if len(rows) > number * PAGE else {}
        return Answer(200, rows[(number - 1) * PAGE : number * PAGE], links)

    def answer(self, request):
        self.requests.append(request)
        line = f"{request.method} {request.path.removeprefix(self.api)}"
        if fault := next((each for each in self.faults if re.fullmatch(each[0], line)), None):
            self.faults.remove(fault)
            if not fault[2]:
                return fault[1]
        if line.startswith("GET /blobs/"):
            return Answer(200, self.jobs[int(line.rpartition("/")[2])][1])
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return self.expired
        for pattern, route in self.routes().items():
            if request.path.startswith(self.api) and (match := re.fullmatch(pattern, line)):
                answer = route(request, *match.groups())
                return fault[1] if fault else answer
        return Answer(404, {"message": "Not Found"})

    def serve_git(self, request, body):
        given = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        if given.partition(":")[2] != self.token:
            return b"HTTP/1.0 401 -\r\nWWW-Authenticate: Basic\r\n\r\n"
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.origin.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "test",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path.partition(".git")[2],
            "QUERY_STRING": urlencode(request.query),
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], env=environment, input=body, capture_output=True).stdout
        return b"HTTP/1.0 200 -\r\n" + output


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: object = None


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers)
        if ".git/" in url.path:
            self.wfile.write(self.server.host.serve_git(request, body))
            return
        request.body = json.loads(body) if body else None
        answer = self.server.host.answer(request)
        self.send_response(answer.status)
        for name, value in answer.headers.items():
            self.send_header(name, value)
        self.end_headers()
        if answer.body is not None:
            self.wfile.write((answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode())

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET
