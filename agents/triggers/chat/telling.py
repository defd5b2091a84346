"""Follows a session: compares it with what its threads show, and has the difference sent."""

import json

from django.db.models import F, QuerySet

from agents.access import refusal_to_show
from agents.events import Said, SteerQueued
from agents.models import Event, Run, Session
from agents.policy.models import Approver
from agents.triggers import links
from agents.triggers.chat import asking, outbox
from agents.triggers.chat.cards import Button, Card, Tone, shorten
from agents.triggers.chat.interface import Place
from agents.triggers.chat.models import ChatThread
from agents.triggers.chat.threads import shown_at
from agents.triggers.chat.waking import TELL_JOB
from agents.triggers.chat.wording import Voice
from changes.models import Change, ChangedFile
from tenants.problems import Problem
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import handles

PROGRESS_SECONDS = 5
LONGEST_ANSWER = 2800
Status = Run.Status


@handles(TELL_JOB)
def tell(lease: Lease) -> None:
    sessions = Session.objects.select_related("member__user", "repository", "last_run")
    threads = list(ChatThread.objects.filter(session=lease.job.subject_id).select_related("app"))
    if (session := sessions.filter(pk=lease.job.subject_id).first()) is None:
        return
    lease.check()
    waits = asking.waits_of(session)
    for thread in [] if session.deleted else threads:
        _show_runs(thread, session, waits)
    if seconds := asking.ask(session, waits, {thread.app for thread in threads}):
        raise Postponed(seconds)
    stands_still = waits and session.last_run and session.last_run.parked_on != Run.Wait.SUBAGENTS
    if threads and session.busy and not stands_still:
        raise Postponed(PROGRESS_SECONDS)  # no event tells of a mere step


def _show_runs(thread: ChatThread, session: Session, waits: asking.Waits) -> None:
    app, voice = thread.app, Voice(thread.app)
    place = shown_at(Place(thread.channel, thread.root, thread.user))
    reader = session.member if thread.user and not refusal_to_show(session.member, session) else None
    runs = Run.objects.filter(session=session, first_seq__gte=thread.from_seq, only_compacts=False)
    for run in runs.select_related("change").order_by("first_seq"):
        key = f"run:{thread.id}:{run.id}"
        if not (thread.current or thread.user or outbox.has(app, key)):
            return  # the thread has moved on to another session
        card = _status(voice, session, run, waits, titled=bool(reader))
        routine = card.tone == "busy" and outbox.has(app, key)
        outbox.show(app, key, place, card, reader=reader, session=session, thread=thread, routine=routine)
        if run.ended_at and reader and (ending := _ending(voice, run)):
            outbox.show(app, f"end:{thread.id}:{run.id}", place, ending, reader=reader, session=session)
        if run.first_seq > thread.from_seq:  # the latest stays in view, since its change may yet be committed
            ChatThread.objects.filter(pk=thread.pk).update(from_seq=run.first_seq)


def standing(voice: Voice, status: str) -> tuple[str, Tone]:
    standings: dict[str, tuple[str, Tone]] = {
        Status.QUEUED: (voice("Queued"), "busy"),
        Status.SUCCEEDED: (voice("Finished"), "good"),
        Status.FAILED: (voice("Failed"), "bad"),
        Status.STOPPED: (voice("Stopped"), "plain"),
    }
    return standings.get(status, (voice("Working"), "busy"))


def _status(voice: Voice, session: Session, run: Run, waits: asking.Waits, *, titled: bool) -> Card:
    """Without the title, this is all that a group gets: names that an admin or an owner chose, counts and links."""
    state, tone = standing(voice, run.status)
    if waits and not run.ended_at:
        state, tone = _waiting_for(voice, waits), "warn"
    trigger, files = session.trigger or {}, _files_changed(run.change_id)
    lines = [trigger["label"]] if trigger.get("kind") == "automation" else []
    lines += [session.title] if titled and session.title else []
    lines.append(" · ".join([session.member.username, *_counts(voice, run, files)]))
    buttons = [voice.session_link(session.id)]
    if run.change.status != Change.Status.OPEN:
        lines.append(voice("Committed.") if run.change.status == Change.Status.COMMITTED else voice("Reverted."))
    elif files:
        buttons.insert(0, voice.link(voice("Review the change"), links.review_url(run.change_id)))
    if not run.ended_at:
        buttons.append(Button(label=voice("Stop"), action=f"stop {run.id}", style="danger"))
    return Card(title=f"{state} · {session.repository.name}", lines=lines, buttons=buttons, tone=tone)


def _waiting_for(voice: Voice, waits: asking.Waits) -> str:
    if any(approval.approver == Approver.ADMIN for approval in waits.approvals):
        return voice("Waiting for an admin's approval")
    return voice("Waiting for an approval") if waits.approvals else voice("Waiting for an answer")


def _events(run: Run) -> QuerySet[Event]:
    return Event.objects.filter(session=run.session_id, seq__gte=run.first_seq, run_id=run.id)


def _files_changed(change_id: str) -> int:
    same = {f"staged_{part}": F(f"base_{part}") for part in ("path", "mode", "oid")}
    return ChangedFile.objects.filter(change=change_id).exclude(**same).count()


def _counts(voice: Voice, run: Run, files: int) -> list[str]:
    steps, steers = (_events(run).filter(type=each.type).count() for each in (Said, SteerQueued))
    counts = [
        (steps, voice("Steps: {count}", count=steps)),
        (files, voice("Files changed: {count}", count=files)),
        (steers, voice("Replies taken: {count}", count=steers)),
    ]
    return [words for count, words in counts if count]


def _ending(voice: Voice, run: Run) -> Card | None:
    """A message of its own, since an update notifies nobody."""
    if run.error_code:
        cause = voice.problem(Problem(run.error_code, run.error_detail))
        return Card(title=voice("Why it failed"), lines=[shorten(cause, LONGEST_ANSWER)], tone="bad")
    last = _events(run).filter(type=Said.type).order_by("-seq").values_list("data", flat=True).first()
    if run.status != Status.SUCCEEDED or not (text := json.loads(last or "{}").get("text", "").strip()):
        return None
    rest = [voice.session_link(run.session_id)] if len(text) > LONGEST_ANSWER else []
    return Card(title=voice("The agent says"), lines=[shorten(text, LONGEST_ANSWER)], buttons=rest)
