"""A run as one story, told from proved audit records alone, so that it outlives its session."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from agents.billing.totals import TOKENS, Totals
from agents.models import Run
from audit.models import Record
from audit.reading import proved, records_of, records_with
from changes.models import Change
from changes.recorded import RecordedDiff, recorded_diffs
from tenants.access import not_found
from tenants.models import Member
from tenants.recording import record

STEPS = (
    *("agent.steer", "agent.stop", "agent.resume", "agent.compact", "model:fail"),
    *("tool:call", "tool:deny", "tool:result", "approval:decide"),
    *("agent.answer", "agent.delegate", "agent.goal", "agent.goal_round"),
)
SIGNINGS = ("change:decide", "change:commit", "change:revert")


@dataclass(frozen=True)
class Story:
    run_id: str
    reader: Member
    opening: Record
    records: Sequence[Record]

    def _details(self, *types: str) -> list[dict[str, Any]]:
        return [entry.facts for entry in self.records if entry.type in types and entry.detail]

    @cached_property
    def asked(self) -> dict[str, Any]:
        """A run that only compacts has no prompt, and touches no repository."""
        return {"prompt": "", "repo_id": None} | (self.opening.facts if self.opening.type == "agent.prompt" else {})

    @property
    def erased(self) -> bool:
        return any(entry.detail is None for entry in self.records)

    @cached_property
    def ending(self) -> Record | None:
        return next((entry for entry in self.records if entry.type == "agent.end"), None)

    @property
    def status(self) -> str | None:
        return self.ending.facts.get("status") if self.ending else "running"

    @property
    def error(self) -> dict[str, str] | None:
        return self.ending.facts.get("error") if self.ending else None

    @cached_property
    def session_id(self) -> str | None:
        runs = Run.objects.filter(pk=self.run_id, session__deleted=False)
        return runs.values_list("session_id", flat=True).first()

    @property
    def steps(self) -> list[Record]:
        return [entry for entry in self.records if entry.type in STEPS]

    @property
    def files_read(self) -> list[str]:
        details = self._details("agent.context", "tool:call", "tool:result")
        return sorted({path for detail in details for path in detail.get("files_read", ())})

    @cached_property
    def calls(self) -> list[dict[str, Any]]:
        return self._details("model:call", "model:fail")

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(call["model"] for call in self.calls))

    @property
    def scripted(self) -> bool:
        return any(call["scripted"] for call in self.calls)

    @cached_property
    def bill(self) -> Totals:
        return sum(map(_billed, self.calls), Totals())

    @cached_property
    def _edits(self) -> list[dict[str, Any]]:
        return self._details("change:stage")

    @property
    def files(self) -> list[RecordedDiff]:
        return recorded_diffs(self._edits, self.asked["repo_id"], self.reader)

    @property
    def change_ids(self) -> set[str]:
        """Those that it worked on, and the others of their sessions, to which pending hunks move."""
        own = {entry.subject for entry in self.records if entry.subject}
        sessions = Change.objects.filter(pk__in=own).values("session_id")
        return own | set(Change.objects.filter(session_id__in=sessions).values_list("id", flat=True))

    @property
    def signings(self) -> list[Record]:
        """By path and not by hunk: a hunk's id changes when it is edited again, or outlives a commit."""
        paths = {path for edit in self._edits for path in (edit["path"], edit["old_path"])}
        later = records_with(self.reader.tenant_id, subject__in=self.change_ids).filter(seq__gt=self.opening.seq)
        mentions = later.filter(type__in=SIGNINGS).order_by("seq")
        return [entry for entry in proved(self.reader.tenant_id, mentions) if paths & _paths_in(entry.facts)]


def _billed(call: dict[str, Any]) -> Totals:
    tokens, cost = {name: call.get(name, 0) for name in TOKENS}, call.get("cost", "0")
    return Totals(
        calls=1,
        estimated_calls=int(call.get("estimated", False)),
        unpriced_calls=int(not cost),
        priced=Decimal(cost or 0),
        **tokens,
    )


def _paths_in(detail: dict[str, Any]) -> set[str]:
    return set(detail["paths"]) if "commit" in detail else {hunk["path"] for hunk in detail.get("hunks", ())}


def open_story(run_id: str, *, reader: Member) -> Story:
    """Opening someone else's is itself recorded, before any of it is told."""
    stored = records_of(reader.tenant_id).filter(run_id=run_id).order_by("seq")
    records = proved(reader.tenant_id, stored)
    if not records:
        raise not_found("run")
    opening = next((entry for entry in records if entry.type == "agent.prompt"), records[0])
    if opening.actor != reader.id:
        record("audit:story", {"run_id": run_id, "member_id": opening.actor}, actor=reader)
    return Story(run_id, reader, opening, records)
