"""Why each hunk is there: the step that made it, and what the agent said at the time."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from agents.access import open_transcript, refusal_to_show
from agents.events import AgentStart, ChangeTouched, Said, clip
from agents.journal import Journal
from agents.models import Event, Session
from changes.models import Change, StoredHunk
from tenants.models import Member

LONGEST_WORDS = 1200


@dataclass(frozen=True)
class Reason:
    step: str
    session_id: str
    seq: int
    time: datetime
    iteration: int
    person: str | None  # who staged it by hand
    words: str


def step_at(journal: Journal) -> str:
    """Names the event just added. A change can pass to another session, so the name holds the session too."""
    return f"{journal.session.id}:{journal.session.last_seq}"


def reasons_for(change: Change, member: Member) -> Iterator[Reason]:
    """Reasons are part of the transcript, and those of a session that is closed to the member are left out."""
    seqs: defaultdict[str, set[int]] = defaultdict(set)
    steps = StoredHunk.objects.filter(file__change=change).exclude(step="").order_by()
    for step in steps.values_list("step", flat=True).distinct():
        session_id, _, seq = step.partition(":")
        seqs[session_id].add(int(seq))
    for session in Session.objects.filter(pk__in=seqs, deleted=False).select_related("repository"):
        if refusal_to_show(member, session) is None:
            yield from _read(open_transcript(member, session.id), seqs[session.id])


def _read(session: Session, seqs: Collection[int]) -> Iterator[Reason]:
    events = Event.objects.filter(session=session, seq__lte=min(max(seqs), session.last_seq)).defer("private")
    spoken = events.filter(type__in=(Said.type, AgentStart.type)).order_by("seq").values_list("seq", "type", "data")
    # The start of a run counts as silence, so that an earlier run's words are never given for this one's edit.
    said = [
        (seq, words)
        for seq, type, data in spoken
        if (words := json.loads(data).get("text", "").strip()) or type == AgentStart.type
    ]
    for event in events.filter(seq__in=seqs):
        person = json.loads(event.data)["actor_name"] if event.type == ChangeTouched.type else None
        place = bisect_right(said, event.seq, key=lambda pair: pair[0])
        words = clip(said[place - 1][1], LONGEST_WORDS) if place and not person else ""
        yield Reason(f"{session.id}:{event.seq}", session.id, event.seq, event.time, event.iteration, person, words)
