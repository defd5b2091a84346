"""Finds the people, runs and records that are behind a change."""

import json
from collections import defaultdict
from collections.abc import Sequence

from agents.models import Event, Run
from audit.reading import records_with
from audit.verifier.files import RECEIPT
from changes.models import Change, StoredHunk
from changes.trailers import Credits

MOST_OF_A_TYPE = 1000  # the latest. Each adds over a kilobyte to the receipt.
_OF_A_RUN = ("agent.prompt", "agent.steer", "agent.answer", "agent.goal", "agent.goal_round")
_OF_A_CHANGE = (
    "change:decide",
    "change:review",
    "check:end",
    "secret:waive",
    "change:stage",
    "session:fork",
    "session:rewind",
)


def credits_for(change: Change) -> Credits:
    """A reviewer is whoever last accepted one of the hunks that are accepted now."""
    about = records_with(change.tenant_id, subject=change.id).order_by("seq")
    accepted = list(
        StoredHunk.objects.filter(file__change=change, decision="accepted").values_list("public_id", "step")
    )
    decisions = (each for each in about.filter(type="change:decide") if each.facts.get("decision") == "accepted")
    deciders = {hunk["id"]: each.actor for each in decisions for hunk in each.facts["hunks"]}
    reviewers = dict.fromkeys(deciders[id] for id, _ in accepted if id in deciders)
    worked = about.filter(type__in=("agent.prompt", "change:stage")).values_list("run_id", flat=True)
    runs = dict.fromkeys([*_runs_at([step for _, step in accepted if step]), *worked])
    return Credits(change.author_id, list(reviewers), [id for id in runs if id])


def _runs_at(steps: Sequence[str]) -> list[str]:
    """A hunk may have been left pending by an earlier commit, and so come from a run on an earlier change."""
    seqs = defaultdict(set)
    for session_id, _, seq in (step.partition(":") for step in steps):
        seqs[session_id].add(int(seq))
    found = (Event.objects.filter(session=id, seq__in=each).values_list("time", "run_id") for id, each in seqs.items())
    return [run_id for _, run_id in sorted(row for rows in found for row in rows)]


def evidence_for(change: Change, run_ids: Sequence[str]) -> set[int]:
    """For a revert, that is the receipt of what it undoes."""
    run_ids = [*run_ids, *Run.objects.filter(parent__in=run_ids).values_list("id", flat=True)]
    about = records_with(change.tenant_id, subject=change.id).order_by("-seq")
    runs = records_with(change.tenant_id, run_id__in=run_ids).order_by("-seq")
    if change.status != Change.Status.OPEN:
        return set(about.filter(type=RECEIPT).values_list("seq", flat=True))
    by_hand = about.filter(run_id=None)  # what the agent staged follows from its prompts
    chosen = [*(runs.filter(type=type) for type in _OF_A_RUN), *(by_hand.filter(type=type) for type in _OF_A_CHANGE)]
    calls = runs.filter(type="model:call").values_list("run_id", "detail", "seq")
    firsts = {(run_id, json.loads(detail or "{}").get("model_id")): seq for run_id, detail, seq in calls}
    return {*firsts.values(), *(seq for each in chosen for seq in each.values_list("seq", flat=True)[:MOST_OF_A_TYPE])}
