"""Starts a call's subagents, three at a time, and follows them to their end.

Only the parent's worker does this, each time that one of them wakes it. So no subagent takes another session's lock.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from django.db import transaction
from django.db.models import Max

from agents import inbox, runs
from agents.delegating.models import Subagent
from agents.delegating.standing import announce, ending_of
from agents.engine.messages import Text
from agents.events import Context, Said
from agents.history import History, Private
from agents.journal import Journal, writing
from agents.models import Event, InboxItem, Run, Session
from agents.sources import Sources
from agents.titles import title_for
from agents.tools.waiting import Park
from changes import restoring, trail
from changes.carrying import discard
from tenants.access import rights_of
from tenants.queue import jobs
from tenants.scoping import new_id

AT_ONCE, MOST = 3, 32
BACKSTOP_SECONDS = 30  # in case a worker dies between a subagent's end and its word to the parent
_INHERITED = (
    *("member_id", "repository_id", "endpoint_id", "route_id", "fallback_ids", "reasoning_effort"),
    *("scripted", "tools"),
)


@dataclass(frozen=True)
class Report:
    subagent: Subagent
    run: Run | None  # None if it was never started
    answer: str
    sources: Sources


def send(journal: Journal, tasks: Sequence[str], instructions: str, *, read_only: bool, title: str = "") -> None:
    common = {"run_id": journal.run_id, "call_seq": journal.session.last_seq, "instructions": instructions}
    for place, task in enumerate(map(journal.redactor.for_model, tasks)):
        named = title or title_for(journal.redactor.text(task))
        subagent = Subagent.objects.create(**common, place=place, title=named, task=task, read_only=read_only)
        announce(journal, subagent, "queued")


def look_in(journal: Journal) -> Park | None:
    crew, run_id = _last_sent(journal.run_id), journal.run_id or ""
    for subagent in crew:
        if subagent.status == "running" and subagent.session and (ending := ending_of(subagent)):
            announce(journal, subagent, ending)
            if subagent.read_only:
                discard([subagent.session.change])
    queued = [subagent for subagent in crew if subagent.status == "queued"]
    if any(item.when == InboxItem.When.NOW for item in inbox.waiting(journal.session.id)):
        for subagent in queued:
            announce(journal, subagent, "stopped")
        transaction.on_commit(partial(runs.stop_subagents, run_id))
    else:
        _start(journal, queued[: AT_ONCE - sum(subagent.status == "running" for subagent in crew)])
    if not (going := [subagent.session_id for subagent in crew if subagent.status == "running"]):
        return None
    transaction.on_commit(partial(_wake_if_missed, run_id, going))
    return Park(Run.Wait.SUBAGENTS, BACKSTOP_SECONDS)


def _wake_if_missed(run_id: str, going: Sequence[str | None]) -> None:
    """One that ended while its parent was not yet parked could not wake it."""
    if Session.objects.filter(pk__in=going, busy=False).exists():
        jobs.hasten(run_id)


def _last_sent(run_id: str | None) -> list[Subagent]:
    sent = Subagent.objects.filter(run=run_id)
    last = sent.filter(call_seq=sent.aggregate(last=Max("call_seq", default=0))["last"])
    return list(last.select_related("session__last_run", "session__change").order_by("place"))


def _start(journal: Journal, starting: Sequence[Subagent]) -> None:
    """Files are copied before anything is recorded, since that holds up the tenant's other runs."""
    if not starting:
        return
    parent = journal.session
    run, inherited = Run.objects.get(pk=journal.run_id), History.load(parent.id).sources
    moment, rights = trail.moment_at(parent.id, parent.last_seq), rights_of(parent.member, parent.repository)
    for subagent in starting:
        change, _ = restoring.start_from(moment, id := new_id(), rights=rights)
        trail.mark(change, f"{id}:0")
        subagent.session = Session.objects.create(
            **{name: getattr(parent, name) for name in _INHERITED},
            id=id,
            parent=parent,
            change=change,
            title=subagent.title,
            mode=Session.Mode.PLAN if subagent.read_only else parent.mode,
            instructions=f"{parent.instructions}\n\n{subagent.instructions}".strip(),
        )
    for subagent in starting:
        with writing(subagent.session_id or "") as own:
            # Its task was written from all that its parent had read.
            own.add(Context(files=[]), Private(Text("user", ""), sources=inherited))
            started = runs.start_under(run, own, subagent.task)
        announce(journal, subagent, "running")
        detail = {"subagent_session_id": subagent.session_id, "subagent_run_id": started.id, "title": subagent.title}
        journal.record("agent.delegate", detail, actor=parent.member)


def reports(run_id: str) -> list[Report]:
    return [_report(subagent) for subagent in _last_sent(run_id)]


def _report(subagent: Subagent) -> Report:
    if (session := subagent.session) is None:
        return Report(subagent, None, "", Sources())
    said = Event.objects.filter(session=session, type=Said.type).order_by("-seq").values_list("data", flat=True).first()
    return Report(
        subagent, session.last_run, json.loads(said)["text"] if said else "", History.load(session.id).sources
    )
