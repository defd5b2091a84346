"""An automation, driven through the API."""

import json
from datetime import UTC, datetime

from standardwebhooks.webhooks import Webhook

from tests.support.api import Client, Session, unique
from tests.support.waiting import wait_for_job

GOING = ("queued", "running", "waiting")


def signed(secret, id, body, at=None):
    at = at or datetime.now(UTC)
    signature = Webhook(secret).sign(id, at, body)
    return {"webhook-id": id, "webhook-timestamp": str(int(at.timestamp())), "webhook-signature": signature}


class Automation:
    def __init__(self, client, repo, kind, prompt="Go.", **fields):
        body = {"name": unique(kind), "kind": kind, "repo_id": repo, "prompt": prompt, **fields}
        made = client.post("/api/automations", body, expect=201)
        self.client, self.repo, self.id, self.secret = client, repo, made["id"], made["secret"]
        self.name, self.path, self.url = made["name"], f"/api/automations/{self.id}", made["webhook_url"]

    def get(self):
        return self.client.get(self.path)

    def edit(self, expect=200, **fields):
        return self.client.patch(self.path, fields, expect=expect)

    def run(self, expect=202, **body):
        return self.client.post(f"{self.path}/run", body, expect=expect)

    def deliver(self, payload, id=None, *, secret=None, at=None, expect=202, headers=()):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        headers = {**signed(secret or self.secret, id or unique("msg"), body, at), **dict(headers)}
        response = Client(self.client.url).send("POST", self.url, content=body, headers=headers)
        assert response.status_code == expect, response.text
        return response.json()

    def history(self):
        """The oldest first."""
        return self.client.list(f"{self.path}/history")[::-1]

    def wait(self, count, *, ended=True):
        def reached():
            rows = self.history()
            return len(rows) >= count and not (ended and any(row["status"] in GOING for row in rows)) and rows

        rows = wait_for_job(reached, f"{count} firings")
        assert len(rows) == count, rows
        return rows

    def session(self, firing):
        return Session(self.client, firing["session_id"])

    def prompt(self, firing):
        return self.session(firing).events("agent_start")[0]["data"]["prompt"]
