"""GitLab's REST API, version 4: gitlab.com and self-managed."""

import hmac
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from changes.hosts import gitlab_events
from changes.hosts.base import Client, Headers
from changes.hosts.facts import Account, Comment, Event, Job, Pull, Remark, Remote, Topic
from changes.hosts.gitlab_events import account_in, remark_in, remote_in
from changes.hosts.models import Tie

DEVELOPER = 30
_TRIGGERS = ("push", "tag_push", "issues", "note", "merge_requests", "pipeline")


def _pull_in(data: Any) -> Pull:
    return Pull(
        number=data["iid"],
        title=data["title"],
        body=data["description"],
        url=data["web_url"],
        branch=data["source_branch"],
        base=data["target_branch"],
        open=data["state"] in ("opened", "locked"),
        from_fork=data["source_project_id"] != data["target_project_id"],
    )


def _comment_in(data: Any) -> Comment:
    return Comment(id=data["id"], author=account_in(data["author"]), text=data["body"])


def _public_notes(rows: Any) -> list[Comment | Remark]:
    public = (row for row in rows if not (row["system"] or row.get("internal") or row.get("confidential")))
    return [remark_in(row, account_in(row["author"]), row["body"]) or _comment_in(row) for row in public]


def _failed(rows: Any) -> list[Job]:
    return [Job(id=row["id"], name=row["name"]) for row in rows if not row.get("allow_failure")]


def _project(tie: Tie) -> str:
    return f"/projects/{tie.remote_id}"


def _notes(tie: Tie, topic: Topic) -> str:
    return f"{_project(tie)}/{'merge_requests' if topic.is_pull else 'issues'}/{topic.number}/notes"


class GitLab(Client):
    events = (
        "Push events",
        "Tag push events",
        "Comments",
        "Issue events",
        "Merge request events",
        "Pipeline events",
    )

    @staticmethod
    def api_url(url: str) -> str:
        return f"{url}/api/v4"

    @staticmethod
    def is_signed(secret: str, headers: Headers, body: bytes) -> bool:
        """Where it has signing tokens it signs as Standard Webhooks do. Older ones send the secret itself."""
        if "webhook-signature" not in headers:
            return hmac.compare_digest(secret.encode(), headers.get("X-Gitlab-Token", "").encode())
        with suppress(WebhookVerificationError, ValueError, OverflowError, RecursionError):
            Webhook(secret).verify(body, dict(headers))
            return True
        return False

    @staticmethod
    def parse(headers: Headers, payload: Any, label: str) -> tuple[str, Event]:
        return gitlab_events.name_of(payload), gitlab_events.parse(payload, label)

    def account(self) -> Account:
        return self.wire.call("GET", "/user", account_in)

    def repositories(self, words: str) -> Iterator[Remote]:
        search = f"&search_namespaces=true&search={quote(words, safe='')}" if len(words) >= 3 else ""
        query = f"min_access_level={DEVELOPER}&archived=false&simple=true&order_by=last_activity_at&per_page=100"
        return self.wire.pages(f"/projects?{query}{search}", lambda rows: list(map(remote_in, rows)))

    def repository(self, path: str) -> Remote:
        return self.wire.call("GET", f"/projects/{quote(path, safe='')}", remote_in)

    def hooks(self, tie: Tie) -> dict[int, str]:
        path = f"{_project(tie)}/hooks?per_page=100"
        return dict(self.wire.pages(path, lambda rows: [(int(row["id"]), str(row["url"])) for row in rows]))

    def add_hook(self, tie: Tie, url: str, secret: str) -> int:
        """The secret is set as a plain token only if GitLab cannot sign, since that travels with each delivery."""
        path, body = f"{_project(tie)}/hooks", {"url": url, **{f"{name}_events": True for name in _TRIGGERS}}
        id, signs = self.wire.call(
            "POST",
            path,
            lambda hook: (int(hook["id"]), hook.get("signing_token_present")),
            {**body, "signing_token": secret},
        )
        if not signs:
            self.wire.send("PUT", f"{path}/{id}", {**body, "token": secret})
        return id

    def remove_hook(self, tie: Tie, id: int) -> None:
        self.wire.send("DELETE", f"{_project(tie)}/hooks/{id}")

    def pull(self, tie: Tie, number: int) -> Pull:
        return self.wire.call("GET", f"{_project(tie)}/merge_requests/{number}", _pull_in)

    def pulls_from(self, tie: Tie, branch: str) -> list[Pull]:
        path = f"{_project(tie)}/merge_requests?state=all&per_page=100&source_branch={quote(branch, safe='')}"
        return self.wire.call("GET", path, lambda rows: list(map(_pull_in, rows)))

    def open_pull(self, tie: Tie, branch: str, base: str, title: str, body: str) -> Pull:
        fields = {"source_branch": branch, "target_branch": base, "title": title, "description": body}
        return self.wire.call("POST", f"{_project(tie)}/merge_requests", _pull_in, fields)

    def describe_pull(self, tie: Tie, number: int, body: str) -> None:
        self.wire.send("PUT", f"{_project(tie)}/merge_requests/{number}", {"description": body})

    def comments(self, tie: Tie, topic: Topic) -> Iterator[Comment]:
        return (note for note in self._read_notes(tie, topic) if isinstance(note, Comment))

    def remarks(self, tie: Tie, number: int) -> Iterator[Remark]:
        return (note for note in self._read_notes(tie, Topic(number=number, is_pull=True)) if isinstance(note, Remark))

    def _read_notes(self, tie: Tie, topic: Topic) -> Iterator[Comment | Remark]:
        return self.wire.pages(f"{_notes(tie, topic)}?sort=asc&order_by=created_at&per_page=100", _public_notes)

    def add_comment(self, tie: Tie, topic: Topic, text: str) -> int:
        return self.wire.call("POST", _notes(tie, topic), _comment_in, {"body": text}).id

    def edit_comment(self, tie: Tie, topic: Topic, id: int, text: str) -> None:
        self.wire.send("PUT", f"{_notes(tie, topic)}/{id}", {"body": text})

    def failed_jobs(self, tie: Tie, pipeline_id: int) -> Iterator[Job]:
        return self.wire.pages(f"{_project(tie)}/pipelines/{pipeline_id}/jobs?scope[]=failed&per_page=100", _failed)

    def log_tail(self, tie: Tie, job_id: int, size: int) -> str:
        return self.wire.tail(f"{_project(tie)}/jobs/{job_id}/trace", size)
