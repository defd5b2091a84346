"""GitHub's REST API: github.com, Enterprise Cloud on ghe.com, and Enterprise Server."""

import hmac
from collections.abc import Iterator
from typing import Any, ClassVar
from urllib.parse import quote, urlsplit

from changes.hosts import github_events
from changes.hosts.base import Client, Headers
from changes.hosts.facts import Account, Comment, Event, Job, Pull, Remark, Remote, Topic
from changes.hosts.github_events import account_in, author_of, pull_in, remark_in, remote_in
from changes.hosts.models import Tie


def has_digest(secret: str, body: bytes, given: str) -> bool:
    return hmac.compare_digest(hmac.new(secret.encode(), body, "sha256").hexdigest().encode(), given.encode())


def _comment_in(data: Any) -> Comment:
    return Comment(id=data["id"], author=author_of(data), text=data["body"])


def _pushable(rows: Any) -> list[Remote]:
    return [remote_in(row) for row in rows if row["permissions"]["push"] and not row.get("archived")]


def _failed(answer: Any) -> list[Job]:
    jobs = (job for job in answer["jobs"] if job.get("conclusion") in github_events.FAILURES)
    return [Job(id=job["id"], name=job["name"]) for job in jobs]


class GitHub(Client):
    events: ClassVar[tuple[str, ...]] = (
        "Pushes",
        "Issues",
        "Issue comments",
        "Pull requests",
        "Pull request reviews",
        "Pull request review comments",
        "Workflow runs",
    )
    page = "per_page=100"

    @staticmethod
    def api_url(url: str) -> str:
        name = urlsplit(url).hostname or ""
        return f"https://api.{name}" if name == "github.com" or name.endswith(".ghe.com") else f"{url}/api/v3"

    @staticmethod
    def headers(token: str) -> Headers:
        version = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        return {"Authorization": f"Bearer {token}", **version}

    @staticmethod
    def is_signed(secret: str, headers: Headers, body: bytes) -> bool:
        return has_digest(secret, body, headers.get("X-Hub-Signature-256", "").removeprefix("sha256="))

    @staticmethod
    def parse(headers: Headers, payload: Any, label: str) -> tuple[str, Event]:
        name = headers.get("X-GitHub-Event", "")
        return github_events.name_of(name, payload), github_events.parse(name, payload, label)

    def account(self) -> Account:
        return self.wire.call("GET", "/user", account_in)

    def repositories(self, words: str) -> Iterator[Remote]:
        return self.wire.pages(f"/user/repos?sort=pushed&{self.page}", _pushable)

    def repository(self, path: str) -> Remote:
        return self.wire.call("GET", f"/repos/{quote(path)}", remote_in)

    def hooks(self, tie: Tie) -> dict[int, str]:
        def read(rows: Any) -> list[tuple[int, str]]:
            return [(int(row["id"]), str(row["config"].get("url"))) for row in rows]

        return dict(self.wire.pages(f"/repos/{tie.path}/hooks?{self.page}", read))

    def hook_options(self) -> dict[str, Any]:
        reviews = ("pull_request_review", "pull_request_review_comment")
        return {"name": "web", "events": ["push", "issues", "issue_comment", "pull_request", *reviews, "workflow_run"]}

    def add_hook(self, tie: Tie, url: str, secret: str) -> int:
        body = {**self.hook_options(), "active": True, "config": {"url": url, "content_type": "json", "secret": secret}}
        return self.wire.call("POST", f"/repos/{tie.path}/hooks", lambda hook: int(hook["id"]), body)

    def remove_hook(self, tie: Tie, id: int) -> None:
        self.wire.send("DELETE", f"/repos/{tie.path}/hooks/{id}")

    def pull(self, tie: Tie, number: int) -> Pull:
        return self.wire.call("GET", f"/repos/{tie.path}/pulls/{number}", pull_in)

    def pulls_from(self, tie: Tie, branch: str) -> list[Pull]:
        head = quote(f"{tie.path.partition('/')[0]}:{branch}", safe="")
        path = f"/repos/{tie.path}/pulls?state=all&head={head}&{self.page}"
        return self.wire.call("GET", path, lambda rows: list(map(pull_in, rows)))

    def open_pull(self, tie: Tie, branch: str, base: str, title: str, body: str) -> Pull:
        fields = {"head": branch, "base": base, "title": title, "body": body}
        return self.wire.call("POST", f"/repos/{tie.path}/pulls", pull_in, fields)

    def describe_pull(self, tie: Tie, number: int, body: str) -> None:
        self.wire.send("PATCH", f"/repos/{tie.path}/pulls/{number}", {"body": body})

    def comments(self, tie: Tie, topic: Topic) -> Iterator[Comment]:
        path = f"/repos/{tie.path}/issues/{topic.number}/comments?{self.page}"
        return self.wire.pages(path, lambda rows: list(map(_comment_in, rows)))

    def remarks(self, tie: Tie, number: int) -> Iterator[Remark]:
        path = f"/repos/{tie.path}/pulls/{number}/comments?sort=created&direction=asc&{self.page}"
        return self.wire.pages(path, lambda rows: list(map(remark_in, rows)))

    def add_comment(self, tie: Tie, topic: Topic, text: str) -> int:
        path = f"/repos/{tie.path}/issues/{topic.number}/comments"
        return self.wire.call("POST", path, _comment_in, {"body": text}).id

    def edit_comment(self, tie: Tie, topic: Topic, id: int, text: str) -> None:
        self.wire.send("PATCH", f"/repos/{tie.path}/issues/comments/{id}", {"body": text})

    def failed_jobs(self, tie: Tie, pipeline_id: int) -> Iterator[Job]:
        return self.wire.pages(f"/repos/{tie.path}/actions/runs/{pipeline_id}/jobs?{self.page}", _failed)

    def log_tail(self, tie: Tie, job_id: int, size: int) -> str:
        return self.wire.tail(f"/repos/{tie.path}/actions/jobs/{job_id}/logs", size)
