"""Events, version 1. Each class lists all that a client gets of its type."""

import json
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from django.db.models import QuerySet
from pydantic import BaseModel, ConfigDict, Field

from agents.engine.messages import Usage
from agents.models import Event
from audit.verifier.leaf import format_time

LONGEST_TEXT = 200_000
Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]
When = Literal["next_step", "now", "after_run"]
CompactionCause = Literal["full", "overflow", "requested"]


def clip(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]}\n[... {len(text) - longest:,} characters left out ...]\n{text[-longest // 2 :]}"


def format_cost(cost: Decimal | None) -> str | None:
    return None if cost is None else f"{cost.normalize():f}"


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class EventData(Frozen):
    type: ClassVar[str]
    masked: ClassVar[set[str]] = set()  # the fields that its one maker has masked for the record


class RunError(Frozen):
    code: str
    detail: str


class FileEdit(Frozen):
    path: str
    old_path: str
    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str


class Fill(Frozen):
    """About how many tokens the next request holds, and how many the model takes, if that is known."""

    tokens: int
    window: int | None


class AttachedFile(Frozen):
    """`GET /api/attachments/{id}` downloads it. The size and the digest are those of the upload."""

    id: str
    name: str
    kind: Literal["image", "text", "pdf"]
    size: int
    sha256: str


class AgentStart(EventData):
    """A run begins. `steer_id` names the steer that began it, if one did. One that only compacts has no prompt."""

    type = "agent_start"
    prompt: str
    focus: list[str]
    steer_id: str | None
    attachments: list[AttachedFile] = []


class Context(EventData):
    """The model was given these guides: in its system prompt, or on touching their folder."""

    type = "context"
    files: list[str]


class Said(EventData):
    """The model's reply. `text` is empty if it only calls tools. `milliseconds` is how long it took."""

    type = "message"
    text: str
    reasoning: str
    model_name: str
    scripted: bool
    milliseconds: int
    context: Fill


class ToolCalled(EventData):
    """The model asked for a tool. Long arguments are clipped."""

    type = "tool_call"
    call_id: str
    tool: str
    args: dict[str, Any]


class ToolAnswered(EventData):
    """What became of a call, with the blobs of any edit that it staged. `milliseconds` is null after a crash."""

    type = "tool_result"
    masked: ClassVar[set[str]] = {"preview"}
    call_id: str
    tool: str
    ok: bool
    denied: bool
    preview: str
    edits: list[FileEdit]
    milliseconds: int | None


class SteerQueued(EventData):
    """A steer was acknowledged, and waits for its moment."""

    type = "steer_queued"
    steer_id: str
    message: str
    when: When
    focus: list[str]
    attachments: list[AttachedFile] = []


class SteerEdited(SteerQueued):
    """A steer that still waits now reads so."""

    type = "steer_edited"


class SteerWithdrawn(EventData):
    """A steer was taken back before the model saw it."""

    type = "steer_withdrawn"
    steer_id: str


class Steered(SteerQueued):
    """A steer entered the conversation."""

    type = "steer"


class Note(EventData):
    """The model was told of a review, ended jobs or a change of mode, or nudged as it was getting nowhere."""

    type = "note"
    kind: Literal["nudge", "review", "jobs", "mode"]
    text: str


class Retry(EventData):
    """A model call failed and will be made again. Discard its deltas."""

    type = "retry"
    attempt: int
    model_name: str
    milliseconds: int
    wait_seconds: float
    code: str
    detail: str


class ModelSwitch(EventData):
    """Calls now go to another model or route, since the member chose it or for another `cause`. Discard any deltas."""

    type = "model_switch"
    old_model_name: str
    model_name: str
    cause: Literal["chosen", "failed", "resting", "recovered", "removed"]
    error: RunError | None


class Caution(EventData):
    """Something is amiss with the model, a tool or what it was given, and the run goes on."""

    type = "warning"
    code: str
    detail: str


class Compacting(EventData):
    """The history is being summarised. Discard any deltas."""

    type = "compacting"
    cause: CompactionCause


class Compacted(EventData):
    """From now on the model gets `recap` and the last turns, in place of the history. The events stay."""

    type = "compacted"
    cause: CompactionCause
    recap: str
    tokens_before: int
    context: Fill


class Resumed(EventData):
    """A worker took the run up again. Discard any deltas: a reply that was cut off is asked for again."""

    type = "resumed"
    cause: Literal["handover", "worker_lost", "outage"]


class ApprovalRequested(EventData):
    """A call needs a person's word, and the run waits. `GET /api/approvals/{id}` has its arguments unclipped."""

    type = "approval_requested"
    approval_id: str
    call_id: str
    tool: str
    args: dict[str, Any]
    reason: str
    approver: Literal["member", "admin"]
    expires_at: Time


class ApprovalDecided(EventData):
    """The wait is over. `actor` is null if nobody answered, and `args` unless the approver changed them."""

    type = "approval_decided"
    approval_id: str
    decision: Literal["approved", "denied", "expired", "withdrawn"]
    scope: Literal["once", "session", "rule"]
    actor: str | None
    actor_name: str | None
    comment: str
    args: dict[str, Any] | None


class TurnEnd(EventData):
    """Follows a reply's tool results. `cost` is null if the model has no prices."""

    type = "turn_end"
    usage: Usage
    cost: str | None


class ChangeTouched(EventData):
    """A person staged a file, decided hunks, sent a review, updated the change, committed or reverted."""

    type = "change"
    change_id: str
    action: Literal["staged", "decided", "reviewed", "updated", "committed", "reverted"]
    actor: str
    actor_name: str
    commit: str | None
    branch: str | None


class SessionEnd(EventData):
    """The last event of every run. Its bill also has the failed, aborted and summary calls, which no `turn_end` has."""

    type = "session_end"
    status: Literal["succeeded", "failed", "stopped"]
    error: RunError | None
    usage: Usage
    cost: str | None
    estimated_calls: int


class Delta(EventData):
    """A piece of the reply being written. Live only: it is not stored and has no `seq`."""

    type = "delta"
    text: str


class ReasoningDelta(Delta):
    """A piece of the model's reasoning. Live only."""

    type = "reasoning_delta"


LIVE_TYPES: tuple[type[EventData], ...] = (Delta, ReasoningDelta)


class Shown(NamedTuple):
    """The columns of an event that a client gets. A delta's `seq` is 0."""

    seq: int
    type: str
    time: datetime
    session_id: str
    run_id: str
    iteration: int
    data: str


def for_client(event: Shown) -> dict[str, Any]:
    return {**_envelope(event), "data": json.loads(event.data)}


def as_json(events: QuerySet[Event]) -> str:
    """A list of the same. Stored data goes in unparsed, since a long session has megabytes of it."""
    rows = map(Shown._make, events.values_list(*Shown._fields))
    return "[" + ", ".join(f'{json.dumps(_envelope(row))[:-1]}, "data": {row.data}}}' for row in rows) + "]"


def _envelope(event: Shown) -> dict[str, Any]:
    numbered = {"seq": event.seq} if event.seq else {}
    return {
        "v": 1,
        **numbered,
        "type": event.type,
        "time": format_time(event.time),
        "session_id": event.session_id,
        "run_id": event.run_id or None,
        "iteration": event.iteration,
    }
