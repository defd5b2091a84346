"""Gitea's API, which Forgejo shares. It follows GitHub's, and this holds what differs."""

from collections.abc import Callable, Iterator
from datetime import UTC, timedelta
from typing import Any

from changes.hosts import facts, github_events
from changes.hosts.base import Headers
from changes.hosts.facts import Commented, Event, Labelled, Pull, Remark
from changes.hosts.github import GitHub, has_digest
from changes.hosts.github_events import act_in, author_of, has_label, pull_in, subject_of
from changes.hosts.models import Tie
from changes.hosts.wire import MOST_PAGES

LAG = timedelta(minutes=1)  # by which an act may precede the time in its delivery
MOST_REVIEWS = 10  # whose comments are read, since each takes a request
_NOT_GIVEN = ("PENDING", "REQUEST_REVIEW")


class Gitea(GitHub):
    events = ("Push", "Issues", "Issue Labeled", "Issue Comment", "All Pull Request Events", "Workflow Run")
    page = "limit=50"

    @staticmethod
    def api_url(url: str) -> str:
        return f"{url}/api/v1"

    @staticmethod
    def headers(token: str) -> Headers:
        return {"Authorization": f"token {token}", "Accept": "application/json"}

    @staticmethod
    def is_signed(secret: str, headers: Headers, body: bytes) -> bool:
        return has_digest(secret, body, headers.get("X-Gitea-Signature") or headers.get("X-Forgejo-Signature", ""))

    @staticmethod
    def parse(headers: Headers, payload: Any, label: str) -> tuple[str, Event]:
        name = headers.get("X-Gitea-Event") or headers.get("X-Forgejo-Event", "")
        return github_events.name_of(name, payload), _parse(name, payload, label)

    def complete(self, tie: Tie, event: Event, is_known: Callable[[str], bool]) -> Event:
        if isinstance(event, Labelled):
            return self._labelling(tie, event)
        return self._review(tie, event, is_known) if isinstance(event, Commented) and not event.cause else event

    def _labelling(self, tie: Tie, event: Labelled) -> Event:
        """A delivery lists the labels, and says neither which one was added nor who added the others."""

        def read(rows: Any) -> list[tuple[int, int]]:
            added = (row for row in rows or () if row["type"] == "label" and row["body"] == "1" and row["label"])
            ours = (row for row in added if row["label"]["name"].casefold() == self.host.label.casefold())
            return [(int(row["id"]), int(row["user"]["id"])) for row in ours]

        since = f"{(event.time - LAG).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        additions = self.wire.call("GET", f"/repos/{tie.path}/issues/{event.topic.number}/timeline?since={since}", read)
        id, user_id = max(additions, default=(0, None))
        return event.model_copy(update={"cause": f"label:{id}"}) if user_id == event.actor.id else facts.OTHER_LABEL

    def _review(self, tie: Tie, event: Commented, is_known: Callable[[str], bool]) -> Event:
        """A delivery has neither the review's id nor its comments on files."""

        def fits(row: Any) -> bool:
            alike = author_of(row).id == event.actor.id and facts.TEXT.validate_python(row["body"]) == event.text
            return alike and facts.TIME.validate_python(row["submitted_at"]) > event.time - LAG

        number = event.topic.number
        if (id := next((id for id in self._reviews(tie, number, fits) if not is_known(f"review:{id}")), None)) is None:
            return facts.Ignored(reason="That review has been taken up already, or has gone.")
        return event.model_copy(update={"cause": f"review:{id}", "remarks": self._remarks_of(tie, number, id)})

    def remarks(self, tie: Tie, number: int) -> Iterator[Remark]:
        for id in self._reviews(tie, number, lambda row: bool(row["comments_count"]))[-MOST_REVIEWS:]:
            yield from self._remarks_of(tie, number, id)

    def _reviews(self, tie: Tie, number: int, fits: Callable[[Any], bool]) -> list[int]:
        """The ids of those that were given, oldest first. Their pages are asked for by number, until one is empty."""

        def read(rows: Any) -> list[int] | None:
            return [int(row["id"]) for row in rows if row["state"] not in _NOT_GIVEN and fits(row)] if rows else None

        path, ids = f"/repos/{tie.path}/pulls/{number}/reviews?{self.page}", set[int]()
        for page in range(1, MOST_PAGES + 1):
            if (found := self.wire.call("GET", f"{path}&page={page}", read)) is None:
                break
            ids.update(found)
        return sorted(ids)

    def _remarks_of(self, tie: Tie, number: int, review_id: int) -> tuple[Remark, ...]:
        return self.wire.call("GET", f"/repos/{tie.path}/pulls/{number}/reviews/{review_id}/comments", _remarks_in)

    def hook_options(self) -> dict[str, Any]:
        """`issues` and `pull_request` take in their labels, comments and reviews."""
        return {"type": "gitea", "events": ["push", "issues", "issue_comment", "pull_request", "workflow_run"]}

    def pulls_from(self, tie: Tie, branch: str) -> list[Pull]:
        """It cannot be asked for one branch's."""
        path = f"/repos/{tie.path}/pulls?sort=recentupdate&{self.page}&state="
        listed = [*self.wire.pages(f"{path}open", _pulls_in), *self.wire.pages(f"{path}closed", _pulls_in, most=1)]
        return [pull for pull in listed if pull.branch == branch]


def _pulls_in(rows: Any) -> list[Pull]:
    return [pull_in(row) for row in rows if row]


def _remarks_in(rows: Any) -> tuple[Remark, ...]:
    return tuple(
        Remark(author=author_of(row), path=row["path"], line=row["position"] or None, text=row["body"])
        for row in rows or ()
    )


def _parse(name: str, payload: Any, label: str) -> Event:
    """An empty cause is left for `complete` to find."""
    if payload.get("action") == "label_updated":
        subject = subject_of(payload)
        return (
            Labelled(**act_in(payload, subject["updated_at"], "")) if has_label(subject, label) else facts.OTHER_LABEL
        )
    if payload.get("action") == "reviewed":
        review, act = payload["review"], act_in(payload, subject_of(payload)["updated_at"], "")
        return Commented(**act, form="approval" if "approved" in review["type"] else "review", text=review["content"])
    return github_events.parse(name, payload, label)
