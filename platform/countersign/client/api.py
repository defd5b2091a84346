"""The routes of the main job, typed: from a prompt to a commit."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import Any, Literal

from countersign.client import results
from countersign.client.following import follow
from countersign.client.results import Approval, Change, Event, Named, Repository, Run, Session
from countersign.client.routes import Routes, given, path_to, pick
from countersign.client.transport import pauses


def _session(id: str, *rest: str) -> str:
    return path_to("agent", "sessions", id, *rest)


class Client(Routes):
    """One member's way to one server. It holds no connection between requests, and threads may share it."""

    def me(self) -> results.Identity:
        return results.Identity(self.request("GET", "/api/me"))

    def repositories(self) -> Iterator[Repository]:
        return map(Repository, self.rows("/api/repos"))

    def repository(self, name: str) -> Repository:
        return pick(self.repositories(), name, "repository")

    def open_session(
        self,
        repo: str,
        *,
        branch: str | None = None,
        model: str | None = None,
        profile: str | None = None,
        mode: results.Mode | None = None,
        idempotency_key: str | None = None,
    ) -> Session:
        """The repository, the model or route, and the profile are each a name or an id."""
        body = given(repo_id=self.repository(repo).id, branch=branch, mode=mode, **self._model(model))
        if profile:
            body["profile_id"] = pick(map(Named, self.rows("/api/agent/profiles")), profile, "profile").id
        return Session(self.request("POST", "/api/agent/sessions", body, idempotency_key=idempotency_key))

    def _model(self, name: str | None) -> dict[str, str]:
        if not name:
            return {}
        models = [Named(row) for row in self.rows("/api/models")]
        found = pick(chain(models, map(Named, self.rows("/api/model-routes"))), name, "model or route")
        return {"model_id" if found in models else "route_id": found.id}

    def sessions(self, *, search: str | None = None, everyone: bool = False) -> Iterator[Session]:
        """The last prompted first."""
        return map(Session, self.rows("/api/agent/sessions", q=search, scope="all" if everyone else "mine"))

    def session(self, id: str) -> Session:
        return Session(self.request("GET", _session(id)))

    def update_session(
        self, id: str, *, model: str | None = None, mode: results.Mode | None = None, shared: bool | None = None
    ) -> Session:
        return Session(self.request("PATCH", _session(id), given(mode=mode, shared=shared, **self._model(model))))

    def attach(self, name: str, content: bytes) -> results.Attachment:
        return results.Attachment(self.request("POST", "/api/attachments", content, name=name))

    def start_run(
        self,
        session: Session,
        prompt: str,
        *,
        attachments: Sequence[str] = (),
        focus: Sequence[str] = (),
        goal: str | None = None,
        checks: Sequence[str] = (),
        rounds: int | None = None,
        unattended: bool | None = None,
        idempotency_key: str | None = None,
    ) -> Run:
        """Returns at once, and sets `session.last_run`. With `checks` and no `goal`, the goal is the prompt."""
        body = given(prompt=prompt, attachment_ids=list(attachments), focus=list(focus), unattended=unattended)
        if goal or checks:
            body["goal"] = given(text=goal or prompt[:10_000], checks=list(checks), rounds=rounds)

        def begun_meanwhile() -> Any:
            last, earlier = self.session(session.id).last_run, session.last_run
            return last.raw if last and last.id != (earlier and earlier.id) else None

        started = self._transport.call("POST", _session(session.id, "run"), body, {}, idempotency_key, begun_meanwhile)
        session.last_run = run = Run(started)
        return run

    def run(self, id: str) -> Run:
        return Run(self.request("GET", path_to("agent", "runs", id)))

    def events(self, session_id: str, *, after: int = 0) -> Iterator[Event]:
        """Those stored so far."""
        return map(Event, self.rows(_session(session_id, "events"), after=after))

    def follow(self, session_id: str, *, after: int = 0) -> Generator[Event, None, None]:
        """Stored events, then live ones, without end. It outlasts a lost connection and a restart of the server."""
        return follow(self._transport, _session(session_id, "events"), after)

    def follow_run(self, run: Run, *, after: int = 0) -> Generator[Event, None, None]:
        """One run's events, up to its `session_end`. `after` saves reading those of the session's earlier runs."""
        with closing(self.follow(run.session_id, after=after)) as events:
            for event in events:
                if event.run_id == run.id:
                    yield event
                    if event.type == "session_end":
                        return

    def wait(self, run: Run) -> Run:
        """Returns it once it has ended, however it did."""
        after = self.session(run.session_id).last_seq  # read first, so that an end in between is not missed
        if (run := self.run(run.id)).ended_at:
            return run
        for _ in self.follow_run(run, after=after):
            pass
        return self.run(run.id)

    def steer(
        self,
        session_id: str,
        message: str,
        *,
        when: Literal["next_step", "now", "after_run"] = "next_step",
        run_id: str | None = None,
        attachments: Sequence[str] = (),
    ) -> results.Steer:
        """On an idle session it starts a run, unless `run_id` is given."""
        body = given(message=message, when=when, run_id=run_id, attachment_ids=list(attachments))
        return results.Steer(self.request("POST", _session(session_id, "steer"), body))

    def stop(self, session_id: str) -> str | None:
        """Returns the run's id, if one was going."""
        run_id: str | None = self.request("POST", _session(session_id, "stop"))["run_id"]
        return run_id

    def answer(self, session_id: str, question_id: str, answer: str) -> None:
        self.request("POST", _session(session_id, "questions", question_id), {"answer": answer})

    def approvals(self) -> Iterator[results.ApprovalSummary]:
        """Those that wait for this member, oldest first."""
        return map(results.ApprovalSummary, self.rows("/api/approvals"))

    def approval(self, id: str) -> Approval:
        return Approval(self.request("GET", path_to("approvals", id)))

    def approve(self, id: str, *, scope: Literal["once", "session", "rule"] = "once", comment: str = "") -> Approval:
        body = {"decision": "approved", "scope": scope, "comment": comment}
        return Approval(self.request("POST", path_to("approvals", id, "decision"), body))

    def deny(self, id: str, *, comment: str = "") -> Approval:
        body = {"decision": "denied", "comment": comment}
        return Approval(self.request("POST", path_to("approvals", id, "decision"), body))

    def waiting_changes(self) -> Iterator[results.WaitingChange]:
        return map(results.WaitingChange, self.rows("/api/reviews"))

    def change(self, id: str) -> Change:
        return Change(self.request("GET", path_to("changes", id)))

    def decide(self, change_id: str, hunks: Sequence[str], decision: results.Decision, *, comment: str = "") -> Change:
        """All or none. A hunk's id covers its lines, so one that was edited since it was read is a Conflict."""
        body = {"hunks": list(hunks), "decision": decision, "comment": comment}
        return Change(self.request("POST", path_to("changes", change_id, "decisions"), body))

    def check(self, change_id: str, command: str, *, only_accepted: bool = False) -> results.Check:
        """Runs one of the repository's commands on the change, and waits for its end."""
        path, waits = path_to("changes", change_id, "checks"), pauses()
        id = self.request("POST", path, {"command": command, "only_accepted": only_accepted})["id"]
        while (check := results.Check(self.request("GET", f"{path}/{id}"))).status == "running":
            time.sleep(min(next(waits), 2))
        return check

    def commit_plan(self, change_id: str) -> results.CommitPlan:
        return results.CommitPlan(self.request("GET", path_to("changes", change_id, "commit")))

    def commit(
        self, change_id: str, message: str, version: str, *, branch: str | None = None, pull_request: bool = False
    ) -> results.Commit:
        """Commits the accepted hunks. If they are no longer those of `version`, it is a Conflict."""
        body = given(message=message, version=version, branch=branch, pull_request=pull_request)
        return results.Commit(self.request("POST", path_to("changes", change_id, "commit"), body))
