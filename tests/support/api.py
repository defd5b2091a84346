"""Drives a running server through its public API."""

import json
import secrets
from contextlib import contextmanager
from functools import partialmethod

import httpx2

from tests.support.model import KEY
from tests.support.waiting import wait_for_job

PASSWORD = "correct horse battery staple"
_transport = httpx2.HTTPTransport()


def unique(prefix):
    return f"{prefix}-{secrets.token_hex(4)}"


class Client:
    """One member, by token or by cookie. A request asserts its status (any success by default) and gives JSON."""

    def __init__(self, url, token=None):
        self.url, self.token = url, token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx2.Client(base_url=url, headers=headers, timeout=60, transport=_transport, trust_env=False)

    def send(self, method, path, body=None, **options):
        """The raw response."""
        if csrf := self.http.cookies.get("csrftoken"):
            options["headers"] = {"X-CSRFToken": csrf, **options.get("headers", {})}
        if body is not None:
            options["content"] = json.dumps(body)
            options["headers"] = {"Content-Type": "application/json", **options.get("headers", {})}
        return self.http.request(method, path, **options)

    def request(self, method, path, /, body=None, *, expect=None, **params):
        response = self.send(method, path, body, params=params or None)
        assert response.status_code == expect if expect else response.is_success, (response.status_code, response.text)
        return response.json() if response.content else None

    get = partialmethod(request, "GET")
    post = partialmethod(request, "POST")
    put = partialmethod(request, "PUT")
    patch = partialmethod(request, "PATCH")
    delete = partialmethod(request, "DELETE")

    def list(self, path, /, **params):
        page = self.get(path, **params)
        return page["results"] + (self.list(page["next"]) if page.get("next") else [])

    def log_in(self, username, password=PASSWORD, expect=200):
        self.send("GET", "/_allauth/browser/v1/auth/session")
        return self.post("/_allauth/browser/v1/auth/login", {"username": username, "password": password}, expect=expect)

    @property
    def id(self):
        return self.get("/api/me")["member"]["id"]

    def audit(self, **filters):
        return self.list("/api/audit", **filters)

    def add_bot(self, role, repo=None, level=None):
        """A client for a new member, with a grant on `repo` if given."""
        member = self.post("/api/members", {"username": unique(role), "role": role, "kind": "bot"})
        if repo:
            self.post(f"/api/repos/{repo}/grants", {"level": level, "member_id": member["id"]})
        return Client(self.url, self.post("/api/tokens", {"name": "test", "member_id": member["id"]})["token"])

    def add_person(self, role, repo, level):
        """The same for a person, who is logged in by cookie."""
        member = self.post("/api/members", {"username": unique(role), "role": role})
        self.post(f"/api/repos/{repo}/grants", {"level": level, "member_id": member["id"]})
        person = Client(self.url)
        person.send("GET", "/_allauth/browser/v1/auth/session")
        token = member["invitation_url"].partition("#")[2]
        person.post("/api/invitations/accept", {"token": token, "password": PASSWORD})
        person.username = member["username"]
        return person

    def add_model(self, model, /, **fields):
        body = {"name": unique("model"), "api": "openai-chat", "base_url": model.url, "model": "m", "api_key": KEY}
        return self.post("/api/models", {**body, **fields})["id"]

    def connect(self, origin, expect="ready", **fields):
        """Returns the repository's id, once its first sync has ended."""
        url = origin if isinstance(origin, str) else str(origin.path)
        id = self.post("/api/repos", {"name": unique("repo"), "url": url, **fields})["id"]
        repo = wait_for_job(lambda: (repo := self.get(f"/api/repos/{id}"))["status"] != "syncing" and repo, "the sync")
        assert repo["status"] == expect, repo
        return id

    def add_rule(self, repo, pattern, effect="deny", access="read", **fields):
        body = {"pattern": pattern, "effect": effect, "access": access, **fields}
        return self.post(f"/api/repos/{repo}/path-rules", body)["id"]

    def open_session(self, repo, **fields):
        return Session(self, self.post("/api/agent/sessions", {"repo_id": repo, **fields})["id"])


class Session:
    """A session as one client sees it. `Session(other, session.id)` is the same one as another sees it."""

    def __init__(self, client, id):
        self.client, self.id, self.path = client, id, f"/api/agent/sessions/{id}"

    def start(self, prompt="Go."):
        return self.client.post(f"{self.path}/run", {"prompt": prompt}, expect=202)["id"]

    def wait(self, run_id):
        def ended():
            run = self.client.get(f"/api/agent/runs/{run_id}")
            return run["ended_at"] and run

        return wait_for_job(ended, "the run to end")

    def run(self, prompt="Go.", expect="succeeded"):
        run = self.wait(self.start(prompt))
        assert run["status"] == expect, run
        return run

    def steer(self, message, expect=202, **fields):
        return self.client.post(f"{self.path}/steer", {"message": message, **fields}, expect=expect)

    def stop(self):
        return self.client.post(f"{self.path}/stop", expect=202)

    def events(self, type=None):
        return [event for event in self.client.list(f"{self.path}/events") if type in (None, event["type"])]

    @contextmanager
    def stream(self, method="GET", route="events", headers=None, **options):
        """Yields an iterator over server-sent events."""
        headers = {"Accept": "text/event-stream", **(headers or {})}
        with self.client.http.stream(method, f"{self.path}/{route}", headers=headers, **options) as response:
            assert response.status_code == 200, response.read()
            yield iter(httpx2.EventSource(response))

    @property
    def change(self):
        """The change that is open now."""
        return Change(self.client, self.client.get(self.path)["change_id"])


class Change:
    def __init__(self, client, id):
        self.client, self.id, self.path = client, id, f"/api/changes/{id}"

    def get(self):
        return self.client.get(self.path)

    def hunks(self, path=None):
        return [hunk for file in self.get()["files"] if path in (None, file["path"]) for hunk in file["hunks"]]

    def stage(self, path, content, expect=None, **fields):
        return self.client.put(f"{self.path}/files", {"path": path, "content": content, **fields}, expect=expect)

    def read(self, path):
        return self.client.get(f"{self.path}/file", path=path)["content"]

    def decide(self, hunks, decision, expect=None, **fields):
        body = {"hunks": [hunk["id"] for hunk in hunks], "decision": decision, **fields}
        return self.client.post(f"{self.path}/decisions", body, expect=expect)

    def check(self, command, **fields):
        """Runs it to its end."""
        id = self.client.post(f"{self.path}/checks", {"command": command, **fields}, expect=202)["id"]
        return wait_for_job(lambda: (check := self.client.get(f"{self.path}/checks/{id}"))["ended_at"] and check)

    def commit(self, message="Apply the change", expect=200, **fields):
        body = {"message": message, "version": self.get()["version"], **fields}
        return self.client.post(f"{self.path}/commit", body, expect=expect)

    def commit_all(self, **options):
        self.decide([hunk for hunk in self.hunks() if hunk["decision"] != "rejected"], "accepted")
        return self.commit(**options)

    def revert(self, expect=200):
        return self.client.post(f"{self.path}/revert", expect=expect)
