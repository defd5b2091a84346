"""A question lives in the session's log alone: it is open until the event that closes it."""

from datetime import timedelta
from typing import Literal

from django.utils import timezone

from agents.conferring.events import QuestionAsked, QuestionClosed
from agents.journal import Journal, writing
from agents.models import Event
from audit.verifier.leaf import format_time
from tenants.problems import Conflict
from tenants.queue import jobs
from tenants.scoping import new_id

_TYPES: dict[str, type[QuestionAsked | QuestionClosed]] = {each.type: each for each in (QuestionAsked, QuestionClosed)}


def ask(journal: Journal, question: str, choices: list[str], seconds: int) -> None:
    expiry = format_time(timezone.now() + timedelta(seconds=seconds))
    asked = QuestionAsked(question_id=new_id(), question=question, choices=choices, expires_at=expiry)
    journal.add(asked)
    journal.record("agent.question", asked.model_dump(), actor=journal.session.member)


def latest(session_id: str, run_id: str | None) -> QuestionAsked | QuestionClosed | None:
    events = Event.objects.filter(session=session_id, run_id=run_id, type__in=_TYPES).order_by("-seq")
    found = events.values_list("type", "data").first()
    return _TYPES[found[0]].model_validate_json(found[1]) if found else None


def close(
    journal: Journal, asked: QuestionAsked, outcome: Literal["answered", "expired", "withdrawn"], answer: str = ""
) -> None:
    journal.add(closed := QuestionClosed(question_id=asked.question_id, outcome=outcome, answer=answer))
    journal.record("agent.answer", closed.model_dump(), actor=journal.session.member)


def withdraw(journal: Journal) -> None:
    if isinstance(asked := latest(journal.session.id, journal.run_id), QuestionAsked):
        close(journal, asked, "withdrawn")


def answer(session_id: str, question_id: str, text: str) -> None:
    with writing(session_id) as journal:
        asked = latest(session_id, journal.run_id)
        if not (journal.run_id and isinstance(asked, QuestionAsked) and asked.question_id == question_id):
            raise Conflict("question_closed", "That question no longer waits. Send your answer as a message.")
        jobs.hasten(journal.run_id)
        close(journal, asked, "answered", text)
