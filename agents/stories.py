"""A run as one story, told from proved audit records alone, so that it outlives its session."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from agents.billing.totals import TOKENS, Totals
from agents.models import Run
from audit import chain
from audit.models import Record
from changes.models import Change
from changes.recorded import RecordedDiff, recorded_diffs
from tenants.access import not_found
from tenants.models import Member
from tenants.recording import record

STEPS = (
    *("agent.steer", "agent.stop", "agent.resume", "agent.compact", "model:fail"),
    *("tool:call", "tool:deny", "tool:result", "approval:decide"),
)
SIGNINGS = ("change:decide", "change:commit", "change:revert")
_PROVED_AT_ONCE = 1000


def _detail(entry: Record) -> dict[str, Any]:
    return dict(json.loads(entry.detail))


def _proved(tenant_id: str, records: Iterable[Record]) -> list[Record]:
    found = list(records)
    for start in range(0, len(found), _PROVED_AT_ONCE):
        chain.prove(tenant_id, found[start : start + _PROVED_AT_ONCE])
    return found


@dataclass(frozen=True)
class Story:
    run_id: str
    reader: Member
    opening: Record
    records: Sequence[Record]

    def _details(self, *types: str) -> list[dict[str, Any]]:
        return [_detail(entry) for entry in self.records if entry.type in types]

    @cached_property
    def asked(self) -> dict[str, Any]:
        """A run that only compacts has no prompt, and touches no repository."""
        return _detail(self.opening) if self.opening.type == "agent.prompt" else {"prompt": "", "repo_id": None}

    @cached_property
    def ending(self) -> Record | None:
        return next((entry for entry in self.records if entry.type == "agent.end"), None)

    @property
    def status(self) -> str:
        return str(_detail(self.ending)["status"]) if self.ending else "running"

    @property
    def error(self) -> dict[str, str] | None:
        return _detail(self.ending)["error"] if self.ending else None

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
    def signings(self) -> list[Record]:
        """By path and not by hunk: a hunk's id changes when it is edited again, or outlives a commit."""
        paths = {path for edit in self._edits for path in (edit["path"], edit["old_path"])}
        changes = {edit["change_id"] for edit in self._edits}
        sessions = Change.objects.filter(pk__in=changes).values("session_id")
        changes.update(Change.objects.filter(session_id__in=sessions).values_list("id", flat=True))
        later = Record.objects.filter(tenant_id=self.reader.tenant_id, type__in=SIGNINGS, seq__gt=self.opening.seq)
        mentions = later.filter(detail__regex=f'"change_id":"({"|".join(changes)})"').order_by("seq")
        return [entry for entry in _proved(self.reader.tenant_id, mentions) if paths & _paths_in(_detail(entry))]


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
    return set(detail["paths"]) if "commit" in detail else {hunk["path"] for hunk in detail["hunks"]}


def open_story(run_id: str, *, reader: Member) -> Story:
    """Opening someone else's is itself recorded, before any of it is told."""
    stored = Record.objects.filter(tenant_id=reader.tenant_id, run_id=run_id).order_by("seq")
    records = _proved(reader.tenant_id, stored)
    if not records:
        raise not_found("run")
    opening = next((entry for entry in records if entry.type == "agent.prompt"), records[0])
    if opening.actor != reader.id:
        record("audit:story", {"run_id": run_id, "member_id": opening.actor}, actor=reader)
    return Story(run_id, reader, opening, records)
