"""A steer that waits can be edited or withdrawn. A worker takes it under the same lock, so only one of them wins."""

from typing import Any

from agents import inbox
from agents.events import SteerEdited, SteerWithdrawn
from agents.journal import Journal, writing
from agents.models import InboxItem
from agents.runs import interrupt, wake
from tenants.problems import Conflict

_COLUMNS = {"message": "text", "focus": "paths", "when": "when"}


def edit_steer(session_id: str, steer_id: str, changes: dict[str, Any]) -> InboxItem:
    """It keeps its place in the queue."""
    with writing(session_id) as journal:
        item = _waiting(journal, steer_id)
        wake(journal)
        for name, value in changes.items():
            setattr(item, _COLUMNS[name], value)
        item.save()
        journal.add(inbox.steer_event(SteerEdited, item))
        inbox.record_steer(journal, item, "agent.steer_edited")
        if item.when == InboxItem.When.NOW:
            interrupt(journal)
        return item


def withdraw_steer(session_id: str, steer_id: str) -> None:
    with writing(session_id) as journal:
        item = _waiting(journal, steer_id)
        journal.add(SteerWithdrawn(steer_id=item.id))
        inbox.record_steer(journal, item, "agent.steer_withdrawn")
        item.delete()


def _waiting(journal: Journal, steer_id: str) -> InboxItem:
    """One sent for `now` counts as taken: the model call that it aborts cannot be brought back."""
    steers = InboxItem.objects.filter(session=journal.session, kind=InboxItem.Kind.STEER)
    if (item := steers.exclude(when=InboxItem.When.NOW).filter(pk=steer_id).first()) is None:
        raise Conflict("steer_taken", "That steer no longer waits: it was taken or withdrawn. Send a new one.")
    return item
