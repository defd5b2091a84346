"""Tells the outside of a session's turning points, from the transaction that makes them.

Outgoing webhooks and the chat's approvers hear of every session. One that began outside also has a follower: a kind of
job, whose subject is the session. It is poked, so it runs alone and misses nothing, but it is not told what happened:
it compares the session with what it last said.
"""

import json
from collections.abc import Sequence

from agents.models import Event, Session
from agents.triggers.chat.waking import wake_for_approvals
from agents.webhooks.announcing import announce
from tenants.queue import jobs

_TURNS = {"agent_start", "session_end", "approval_requested", "approval_decided", "question_asked", "question_closed"}


def _is_turning_point(event: Event) -> bool:
    return event.type in _TURNS or (event.type == "change" and bool(json.loads(event.data)["commit"]))


def follow(session: Session, kind: str) -> None:
    """For the session of a journal, which saves it. It takes the place of any other follower."""
    session.follower = kind


def spread(session: Session, events: Sequence[Event]) -> None:
    """A subagent's turning points are its parent's, whose approvals they include."""
    if not (events := [event for event in events if _is_turning_point(event)]):
        return
    announce(session, events)
    followed = Session.objects.get(pk=session.parent_id) if session.parent_id else session
    if followed.follower:
        jobs.poke(followed.follower, followed.id)
    wake_for_approvals(followed, events)
