"""Starts, steers, stops and ends runs. A worker does what lies between."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from agents import inbox
from agents.attachments.keeping import attach
from agents.billing.models import ModelCall
from agents.billing.totals import total_of
from agents.conferring import questions
from agents.delegating.standing import abandon
from agents.engine.messages import Ending
from agents.events import AgentStart, AttachedFile, SessionEnd, SteerQueued
from agents.goals.setting import set_goal
from agents.journal import Journal, writing
from agents.live import bus
from agents.models import InboxItem, Run, Session
from agents.policy import approvals
from agents.routing.choosing import default_for
from agents.sessions import check_not_deleted
from agents.titles import title_for
from tenants import caps
from tenants.models import Member
from tenants.prepared import Prepared, counting, insert
from tenants.problems import Conflict, NotFound
from tenants.queue import jobs

RUN_JOB = "run"
CUT_SHORT = ("budget_exceeded", "model_unpriced", "step_limit", "token_limit", "time_limit")  # and so may go on
Kind, When = InboxItem.Kind, InboxItem.When
_queued = Prepared(lambda: counting(Run.objects.filter(status=Run.Status.QUEUED)))
_is_queued = Prepared(lambda id: Run.objects.filter(pk=id, status=Run.Status.QUEUED).values_list("id"))


@dataclass(frozen=True)
class Terms:
    unattended: bool | None = None
    goal: Mapping[str, Any] | None = None


def start_run(
    session_id: str,
    prompt: str,
    focus: Sequence[str] = (),
    *,
    attachments: Sequence[str] = (),
    terms: Terms | None = None,
    read: Sequence[str] = (),
) -> Run:
    """`read` names the files that the prompt quotes, which the session then counts as having read."""
    with writing(session_id) as journal:
        return agree(journal, start_in(journal, prompt, focus, attachments=attachments, read=read), terms or Terms())


def agree(journal: Journal, run: Run, terms: Terms) -> Run:
    """For a run that has just been begun."""
    if terms.goal:
        set_goal(journal, run, terms.goal)
    if terms != Terms():
        run.unattended = terms.unattended
        run.save(update_fields=["goal", "unattended"])
    return run


def check_idle(session: Session) -> None:
    if session.busy:
        raise Conflict("run_active", "This session is running. Steer it, or stop it first.")


def start_in(
    journal: Journal,
    prompt: str,
    focus: Sequence[str] = (),
    steer: InboxItem | None = None,
    *,
    attachments: Sequence[str] = (),
    read: Sequence[str] = (),
) -> Run:
    check_idle(journal.session)
    _need_model(journal)
    run = _begin(journal, prompt, focus, steer, attach(journal.session, attachments), read)
    caps.QUEUED_RUNS.check(_queued()[0][0])
    return run


def start_under(parent: Run, journal: Journal, task: str) -> Run:
    """A subagent's. A full queue does not refuse it, since that would fail a parent whose others are halfway."""
    run = _begin(journal, task, ())
    run.parent, run.origin_id = parent, parent.origin_id or parent.id
    run.save(update_fields=["parent", "origin_id"])
    return run


def compact(session_id: str, focus: str, *, actor: Member) -> str:
    """Before the run's next step. An idle session gets a run for this alone. Returns the run's id."""
    with writing(session_id) as journal:
        session = check_not_deleted(journal.session)
        if not session.has_conversation:
            raise Conflict("nothing_to_compact", "This session has no conversation yet.")
        session.compaction_wanted = journal.redactor.for_model(focus)
        _need_model(journal)
        run_id = journal.run_id or begin_compacting(journal).id
        journal.record("agent.compact_request", {"instructions": focus}, actor=actor)
        return run_id


def steer(
    session_id: str, message: str, when: str, focus: Sequence[str], run_id: str | None, attachments: Sequence[str] = ()
) -> tuple[str, str]:
    """Returns the ids of the steer and of its run. On an idle session it begins one."""
    with writing(session_id) as journal:
        if run_id and run_id != journal.run_id:
            raise Conflict("run_ended", "That run has ended. Send this as a new prompt.")
        item = InboxItem(session=journal.session, kind=Kind.STEER, when=when, text=message, paths=list(focus))
        item.attachments = [file.model_dump() for file in attach(journal.session, attachments)]
        if journal.run_id is None:
            return item.id, start_in(journal, message, focus, item).id
        wake(journal)
        item.save()
        caps.STEERS.check(InboxItem.objects.filter(session=journal.session, kind=Kind.STEER).count())
        journal.add(inbox.steer_event(SteerQueued, item))
        inbox.record_steer(journal, item, "agent.steer_queued")
        if when == When.NOW:
            interrupt(journal)
        return item.id, journal.run_id


def stop(session_id: str, *, actor: Member) -> str | None:
    """Returns the id of the run, if one was going."""
    with writing(session_id) as journal:
        if (run_id := journal.run_id) is None:
            return None
        jobs.expedite(run_id)  # locks the job before the audit chain, for which a worker that claims it may be waiting
        journal.record("agent.stop", {}, actor=actor)
        if _is_queued(run_id):
            end_run(journal, Ending("stopped"))  # no worker has begun it
        else:
            insert([InboxItem(session_id=session_id, kind=Kind.STOP, when=When.NOW)])
            interrupt(journal, for_good=True)
        return run_id


def wake(journal: Journal) -> None:
    """A parked run looks at its inbox. Call it before recording: the job's lock comes before the chain's."""
    if Run.objects.filter(pk=journal.run_id).exclude(parked_on="").exists():
        jobs.hasten(journal.run_id or "")


def interrupt(journal: Journal, *, for_good: bool = False) -> None:
    """For when something urgent has entered the inbox."""
    approvals.withdraw(journal)
    transaction.on_commit(partial(bus.wake_worker, journal.session.id, journal.run_id if for_good else None))
    transaction.on_commit(partial(stop_subagents, journal.run_id or ""))


@Prepared
def _unstopped_under(run_id: str) -> QuerySet[Run]:
    told = InboxItem.objects.filter(session=OuterRef("session"), kind=Kind.STOP)
    return Run.objects.filter(~Exists(told), parent=run_id, ended_at=None).select_related("session__member")


def stop_subagents(run_id: str) -> None:
    """Outside any transaction, since it takes their sessions' locks."""
    for run in _unstopped_under(run_id):
        with suppress(NotFound):  # its repository was disconnected meanwhile
            stop(run.session_id, actor=run.session.member)


def calls_under(run_id: str) -> QuerySet[ModelCall]:
    """A run's own, and its subagents'."""
    return ModelCall.objects.filter(run__in=[run_id, *Run.objects.filter(parent=run_id).values_list("id", flat=True)])


def end_run(journal: Journal, ending: Ending) -> None:
    """A steer still waiting begins the next run or, after a stop, is left in the history for it."""
    session, items = journal.session, inbox.waiting(journal.session.id)
    if any(item.kind == Kind.STOP for item in items):
        ending = Ending("stopped")
    if ending.status == "stopped":
        inbox.deliver(journal, [item for item in items if item.kind != Kind.REVIEW])
    run = Run.objects.get(pk=journal.run_id)
    run.status, run.ended_at, run.change_id = ending.status, timezone.now(), session.change_id
    run.error_code, run.error_detail = ending.code, journal.redactor.text(ending.detail)
    run.parked_on = ""
    run.save()
    if ending.status != "succeeded":
        questions.withdraw(journal)
        abandon(journal)
        transaction.on_commit(partial(stop_subagents, run.id))
    if run.parent_id:
        transaction.on_commit(partial(jobs.hasten, run.parent_id))
    bill = total_of(calls_under(run.id))
    spent = {"usage": bill.usage, "cost": bill.cost, "estimated_calls": bill.estimated_calls}
    journal.add(SessionEnd.model_validate({"status": ending.status, "error": run.error, **spent}))
    journal.record("agent.end", {"status": ending.status, "error": run.error}, actor=session.member)
    session.busy = False
    jobs.remove(RUN_JOB, run.id)
    following = next((item for item in items if item.kind == Kind.STEER), None)
    if following and ending.status != "stopped":
        InboxItem.objects.filter(pk=following.pk).delete()
        _begin(journal, following.text, following.paths, following)
    elif session.compaction_wanted is not None and ending.status == "succeeded":
        begin_compacting(journal)  # it was asked for during the last step
    elif not (run.only_compacts and ending.code in CUT_SHORT):
        session.compaction_wanted = None


def _need_model(journal: Journal) -> None:
    session = journal.session
    if not (session.endpoint_id or session.route_id):
        session.endpoint = default_for(session.repository)
        if session.endpoint is None:
            raise Conflict("no_model", "This tenant has no model yet. An admin can add one under Settings.")
        session.scripted |= session.endpoint.scripted


def _begin(
    journal: Journal,
    prompt: str,
    focus: Sequence[str],
    steer: InboxItem | None = None,
    files: Sequence[AttachedFile] = (),
    read: Sequence[str] = (),
) -> Run:
    session, journal.iteration = journal.session, 0
    files = inbox.steer_event(SteerQueued, steer).attachments if steer else list(files)
    check_not_deleted(session)
    if session.archived:
        session.archived = False
        journal.record("session:update", {"archived": False}, actor=session.member)
    inbox.deliver(journal, [item for item in inbox.waiting(session.id) if item.kind == Kind.REVIEW])
    run = _open(journal)
    session.title = session.title or title_for(journal.redactor.text(prompt))
    journal.add(
        AgentStart(prompt=prompt, focus=list(focus), steer_id=steer.id if steer else None, attachments=files),
        replace(inbox.as_message(journal, "prompt", prompt, focus, files), read=tuple(read)),
    )
    detail: dict[str, object] = {
        "prompt": prompt,
        "focus": list(focus),
        "repo_id": session.repository_id,
        "change_id": session.change_id,
    }
    detail |= {"attachments": [file.model_dump() for file in files]} if files else {}
    if session.parent_id:  # then an agent wrote the prompt
        detail["parent_session_id"] = session.parent_id
    journal.record("agent.prompt", detail, actor=session.member)
    if steer:
        inbox.record_steer(journal, steer)
    jobs.add(RUN_JOB, run.id, member_id=session.member_id)
    return run


def begin_compacting(journal: Journal) -> Run:
    run, journal.iteration = _open(journal, only_compacts=True), 0
    journal.add(AgentStart(prompt="", focus=[], steer_id=None))
    jobs.add(RUN_JOB, run.id, member_id=journal.session.member_id)
    return run


def _open(journal: Journal, *, only_compacts: bool = False) -> Run:
    session = journal.session
    run = Run.objects.create(
        session=session, change_id=session.change_id, first_seq=session.last_seq + 1, only_compacts=only_compacts
    )
    session.last_run, session.busy, session.prompted_at = run, True, run.created_at
    return run
