"""Reads from the log how far a run had got with its last reply, so that another worker can go on from there."""

from collections import deque
from dataclasses import dataclass
from itertools import islice

from django.db.models import QuerySet

from agents.billing.models import ModelCall
from agents.engine.messages import Answer, Message, Reply, ToolResult, turn_ends_at
from agents.events import Said, ToolAnswered, ToolCalled, TurnEnd
from agents.models import Event, Session
from tenants.prepared import Prepared


@dataclass(frozen=True)
class OpenTurn:
    reply: Reply
    ending: TurnEnd
    answered: deque[ToolResult]


def _last_of(session: Session, *types: str) -> Event | None:
    return Event.objects.filter(session=session, type__in=types).order_by("-seq").only("type", "run_id").first()


@Prepared
def _last_call(run_id: str) -> QuerySet[ModelCall]:
    steps = ModelCall.objects.filter(purpose=ModelCall.Purpose.STEP, outcome=ModelCall.Outcome.ANSWERED)
    return steps.filter(run=run_id).order_by("-id")[:1]


def last_step(session: Session) -> tuple[ModelCall | None, bool]:
    """The run's last model call, and whether its turn is still open."""
    call = _last_call.first(session.last_run_id or "")
    last = _last_of(session, Said.type, TurnEnd.type) if call else None
    return call, last is not None and last.type == Said.type


def open_turn(call: ModelCall, history: list[Message]) -> OpenTurn:
    answered: deque[ToolResult] = deque()
    for message in islice(reversed(history), len(history) - turn_ends_at(history), None):
        if isinstance(message, Answer):
            reply = Reply(message, call.usage, call.estimated, call.cut_off)
            return OpenTurn(reply, TurnEnd(usage=call.usage, cost=call.cost or None), answered)
        assert isinstance(message, ToolResult)
        answered.appendleft(message)
    raise AssertionError("A model call is stored with its answer.")


def has_call_in_flight(session: Session) -> bool:
    """A read or an edit is never stored without its result. A fork may begin at a call that it never answers."""
    last = _last_of(session, Said.type, ToolCalled.type, ToolAnswered.type)
    return last is not None and last.type == ToolCalled.type
