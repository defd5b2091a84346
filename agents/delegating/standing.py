"""Keeps a parent's log up to date with how each of its subagents stands."""

from agents.delegating.events import SubagentMoved
from agents.delegating.models import Subagent
from agents.journal import Journal


def announce(journal: Journal, subagent: Subagent, status: str) -> None:
    subagent.status = status
    subagent.save()
    facts = {"subagent_id": subagent.id, "title": subagent.title, "subagent_session_id": subagent.session_id}
    journal.add(SubagentMoved.model_validate({**facts, "status": status}))


def ending_of(subagent: Subagent) -> str | None:
    """None until its run has ended."""
    session = subagent.session
    return session.last_run.status if session and session.last_run and not session.busy else None


def abandon(journal: Journal) -> None:
    """For a run that ends without waiting for them."""
    left = Subagent.objects.filter(run=journal.run_id, status__in=("queued", "running"))
    for subagent in left.select_related("session__last_run").order_by("place"):
        announce(journal, subagent, ending_of(subagent) or "stopped")
