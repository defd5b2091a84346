"""Why each hunk is there: the step that made it, and what the agent said at the time."""

import json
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
REPLIES_AT_ONCE = 100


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
    events = list(Event.objects.filter(session=session, seq__in=seqs, seq__lte=session.last_seq).defer("private"))
    said = _last_words(session, [event.seq for event in events if event.type != ChangeTouched.type])
    for event in events:
        person = json.loads(event.data)["actor_name"] if event.type == ChangeTouched.type else None
        words = clip(said.get(event.seq, ""), LONGEST_WORDS)
        yield Reason(f"{session.id}:{event.seq}", session.id, event.seq, event.time, event.iteration, person, words)


def _last_words(session: Session, seqs: Collection[int]) -> dict[int, str]:
    """What the agent had last said at each. It reads back from them, and skips the rest of the session."""
    spoken = Event.objects.filter(session=session, type__in=(Said.type, AgentStart.type)).order_by("-seq")
    waiting, found, up_to = sorted(seqs), dict[int, str](), session.last_seq
    while waiting:
        page = spoken.filter(seq__lte=min(up_to, waiting[-1])).values_list("seq", "type", "data")[:REPLIES_AT_ONCE]
        if not page:
            break
        for seq, type, data in page:
            # The start of a run counts as silence, so that an earlier run's words are never given for this one's edit.
            if (words := json.loads(data).get("text", "").strip()) or type == AgentStart.type:
                while waiting and waiting[-1] >= seq:
                    found[waiting.pop()] = words
            up_to = seq - 1
    return found
