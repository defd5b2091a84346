"""A commit as its receipt tells it, as far as the reader may know."""

import re
from dataclasses import dataclass
from typing import Any

from agents.access import refusal_to_show
from agents.models import Run
from audit.models import Record
from audit.reading import proved, records_with
from changes.models import Receipt
from changes.receipts import records_in
from tenants.access import access_repository, may
from tenants.models import Level, Member
from tenants.problems import Invalid, NotFound
from tenants.recording import record


@dataclass(frozen=True)
class RunBehind:
    id: str
    time: str | None
    session_id: str | None
    prompt: str | None
    steers: list[str]
    withheld: str | None
    edited: bool | None


def find_receipt(member: Member, commit: str, level: Level = Level.READ) -> Receipt:
    """By a commit's id, or its start. Those who may read the record need no grant to look."""
    matches = list(Receipt.objects.filter(commit__range=(commit.lower(), commit.lower().ljust(40, "f")))[:2])
    if not matches or not re.fullmatch("[0-9a-fA-F]{7,40}", commit):
        raise NotFound("not_found", "No commit with that id was made here. Give at least its first 7 characters.")
    if len({each.commit for each in matches}) > 1:
        raise Invalid("ambiguous_commit", "Several commits begin like that. Give more of the id.")
    if level != Level.READ or not may(member, "audit"):
        access_repository(member, matches[0].repo_id, level)
    return matches[0]


def describe(receipt: Receipt, reader: Member, path: str = "", *, recorded: bool = False) -> dict[str, Any]:
    """Showing another's prompt is recorded. With `recorded`, any look is."""
    *records, own = proved(receipt.tenant_id, records_in(receipt))
    facts, landed = own.facts, records[-1]
    people = {*facts["reviewer_ids"], facts["requester_id"], landed.actor}
    members = Member.objects.in_bulk(people)
    runs = [_run(id, [each for each in records if each.run_id == id], reader, path) for id in facts["run_ids"]]
    if recorded or (facts["requester_id"] != reader.id and any(run.prompt is not None for run in runs)):
        record("audit:story", {"commit": receipt.commit, "member_id": facts["requester_id"]}, actor=reader)
    return {
        "records": [*records, own],
        **{name: facts[name] for name in ("commit", "parent", "diff_hash", "repo_id", "change_id")},
        "reverts": landed.type == "change:revert",
        "time": landed.time,
        "committer": members[landed.actor],
        "requester": members[facts["requester_id"]],
        "reviewers": [members[id] for id in facts["reviewer_ids"]],
        "runs": runs,
        "receipt": receipt,
    }


def _run(id: str, records: list[Record], reader: Member, path: str) -> RunBehind:
    run = Run.objects.filter(pk=id, session__deleted=False).select_related("session__repository").first()
    asked = next((each for each in records if each.type == "agent.prompt"), None)
    time = asked.time if asked else None
    if asked is None or asked.detail is None:
        return RunBehind(id, time, None, None, [], "erased", None)
    if not may(reader, "audit") and (run is None or refusal_to_show(reader, run.session)):
        return RunBehind(id, time, None, None, [], "private", None)
    steers = [each.facts["message"] for each in records if each.type == "agent.steer" and each.detail]
    edits = records_with(reader.tenant_id, run_id=id).filter(type="change:stage")
    edited = any(each.facts.get("path") == path for each in edits) if path else None
    return RunBehind(id, time, run.session_id if run else None, asked.facts["prompt"], steers, None, edited)
