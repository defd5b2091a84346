"""How a session stood at one of its events: its files, its unread notes, its mode and how full its window was."""

import json
from dataclasses import replace

from agents.conferring.events import PlanApproved
from agents.events import ChangeTouched, Compacted, Note, Said, ToolCalled
from agents.models import Event, InboxItem, Session
from agents.rewinding.course import Course
from agents.rewinding.family import ancestry
from changes.models import Change
from changes.trail import Moment, moment_at
from tenants.problems import Conflict, Invalid


def course_to(session: Session, seq: int) -> Course:
    if seq > session.last_seq:
        raise Invalid("no_such_step", f"This session has no event {seq}. Its last is {session.last_seq}.")
    return Course.load(session.id, seq)


def files_at(session: Session, seq: int) -> Moment:
    """A fork's first events are its origin's, and so are the files of those steps."""
    if Event.objects.filter(session=session, seq=seq, type=ToolCalled.type).exists():
        seq -= 1  # an edit bears its call's number, and belongs with the result
    keeper = next(each for each, _ in ancestry(session) if not each.forked_from_id or each.forked_at < seq)
    moment = moment_at(keeper.id, seq)
    holder = Change.objects.filter(pk=moment.change_id).values("session_id")  # another, if it took the change over
    if Session.objects.filter(pk__in=holder, deleted=True).exists():
        raise Conflict("files_gone", "The files of that step went with a session that was deleted. Choose a later one.")
    return credited_to(session.id, moment, keeper.id)


def credited_to(session_id: str, moment: Moment, origin_id: str) -> Moment:
    """A fork has the steps that made the hunks under the same numbers, and may outlive its origin."""
    files = [
        replace(file, steps={id: step.replace(origin_id, session_id) for id, step in file.steps.items()})
        for file in moment.files
    ]
    return replace(moment, files=files)


def acts(session: Session, action: str) -> list[int]:
    """The events in which a person did this to its change."""
    events = Event.objects.filter(session=session, type=ChangeTouched.type, data__contains=f'"action": "{action}"')
    return list(events.values_list("seq", flat=True))


def unread_notes(session: Session, course: Course) -> list[InboxItem]:
    """News of what people did on that course, which the model was told only after its end, or not yet. Unsaved."""
    read, notes = set[int](), dict[int, InboxItem]()
    for seq, private in Event.objects.filter(session=session, type=Note.type).values_list("seq", "private"):
        if about := (told := json.loads(private or "{}")).get("about"):
            notes[about] = InboxItem(text=told["message"]["text"], paths=told["read"], about=about)
            read.update([about] * (seq in course))
    for item in InboxItem.objects.filter(session=session, kind=InboxItem.Kind.REVIEW):
        notes[item.about] = InboxItem(text=item.text, paths=item.paths, about=item.about, asks=item.asks)
    return [note for about, note in sorted(notes.items()) if about in course and about not in read]


def queue_notes(session: Session, notes: list[InboxItem]) -> None:
    for note in notes:
        note.session, note.kind = session, InboxItem.Kind.REVIEW
    InboxItem.objects.bulk_create(notes)


def mode_on(session: Session, course: Course) -> str:
    """Going back to before a plan's approval takes the approval back, and undoing that gives it again."""
    approvals = list(Event.objects.filter(session=session, type=PlanApproved.type).values_list("seq", flat=True))
    present = Course.load(session.id, session.last_seq) if approvals else course
    if any(seq in course and seq not in present for seq in approvals):
        return Session.Mode.BUILD
    return Session.Mode.PLAN if any(seq in present and seq not in course for seq in approvals) else session.mode


def context_tokens(session: Session, course: Course) -> int:
    gauged = Event.objects.filter(session=session, type__in=(Said.type, Compacted.type), seq__lte=course.end)
    seq = next((seq for seq in gauged.order_by("-seq").values_list("seq", flat=True) if seq in course), None)
    return int(json.loads(gauged.values_list("data", flat=True).get(seq=seq))["context"]["tokens"]) if seq else 0
