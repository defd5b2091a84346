"""Any session's approvals may go to a chat, also if the session is in none."""

from collections.abc import Sequence

from agents.models import Event, Session
from agents.triggers.chat.models import ChatApp
from tenants.queue import jobs

TELL_JOB = "chat_tell"


def wake_for_approvals(session: Session, events: Sequence[Event]) -> None:
    about_approvals = any(event.type in ("approval_requested", "approval_decided") for event in events)
    if about_approvals and session.follower != TELL_JOB and ChatApp.objects.exists():
        jobs.poke(TELL_JOB, session.id)
