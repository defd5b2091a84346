"""Moves what people have said into a session's history, in the transaction that takes it from the inbox."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from agents.attachments.telling import tell_of
from agents.engine.messages import Text
from agents.events import LONGEST_TEXT, AttachedFile, Note, Steered, SteerQueued, clip
from agents.history import Private
from agents.journal import Journal
from agents.models import InboxItem
from tenants.access import policy_of
from tenants.prepared import Prepared

waiting = Prepared(lambda session_id: InboxItem.objects.filter(session=session_id).order_by("created_at"))


def steer_event(kind: type[SteerQueued], item: InboxItem) -> SteerQueued:
    said = {"message": item.text, "focus": item.paths, "attachments": item.attachments}
    return kind.model_validate({"steer_id": item.id, "when": item.when, **said})


def as_message(
    journal: Journal,
    kind: Literal["prompt", "steer", "review"],
    text: str,
    focus: Sequence[str] = (),
    files: Sequence[AttachedFile] = (),
) -> Private:
    text = f"{text}\n\nConcentrate on these paths: {', '.join(focus)}" if focus else text
    attached = tell_of(journal.session, [file.id for file in files], journal.redactor)
    return Private(Text("user", journal.redactor.for_model(text), attached), said=kind)


def record_steer(journal: Journal, item: InboxItem, type: str = "agent.steer") -> None:
    detail = {**steer_event(Steered, item).model_dump(), "iteration": journal.iteration}
    journal.record(type, detail, actor=journal.session.member)


def deliver(journal: Journal, items: Sequence[InboxItem]) -> None:
    """Reviews go first, so that a steer is the last thing that the model reads."""
    if not items:
        return
    reviews = [item for item in items if item.kind == InboxItem.Kind.REVIEW]
    policy = policy_of(journal.session.member, journal.session.repository)
    for item in reviews:
        if all(map(policy.can_read, item.paths)):  # the member may have lost the path since
            told = replace(as_message(journal, "review", item.text), read=tuple(item.paths), about=item.about)
            journal.add(Note(kind="review", text=clip(item.text, LONGEST_TEXT)), told)
    for item in items:
        if item.kind == InboxItem.Kind.STEER:
            event = steer_event(Steered, item)
            journal.add(event, as_message(journal, "steer", item.text, item.paths, event.attachments))
            record_steer(journal, item)
    InboxItem.objects.filter(pk__in=[item.pk for item in items]).delete()
