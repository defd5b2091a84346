"""Records a commit or revert that has reached the origin, and carries the pending hunks over it.

Both run in the caller's transaction.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from changes import intents, ledger, receipts
from changes.drafts import Rewrite, files_of, in_batches, save_drafts
from changes.git.building import diff_hash, differences_between, merge, version_at
from changes.git.mirror import Mirror
from changes.hunks import ABSENT, Draft
from changes.models import Change, ChangedFile, Intent, StoredHunk
from changes.staging import lock_open_change
from tenants.models import Repository
from tenants.paths import spell
from tenants.problems import Conflict
from tenants.recording import record


@dataclass(frozen=True)
class Evidence:
    run_id: str | None  # the last that worked on the change
    records: Collection[int]  # for the receipt to bind


def finish_commit(intent: Intent, mirror: Mirror, checks: Sequence[str], evidence: Evidence) -> Change:
    """Closes the change and returns the next, which has its pending hunks."""
    change = lock_open_change(intent.change_id)
    _claim(intent)
    change.status, change.commit = Change.Status.COMMITTED, intent.commit
    change.branch, change.message = intent.branch, intent.message
    change.save()
    ledger.advance(change)
    following = Change.objects.create(
        repository_id=change.repository_id,
        author_id=change.author_id,
        session_id=change.session_id,
        branch=intent.branch,
        base_commit=intent.commit,
    )
    accepted = StoredHunk.objects.filter(file__change=change, decision="accepted")
    facts = {"hunks": list(accepted.values_list("public_id", flat=True)), "checks_passed": checks}
    for batch in in_batches(files_of(change).filter(hunks__decision="pending").distinct()):
        carried, left = [], []
        for file, draft in batch:
            remainder = _rebased(draft.remainder(), mirror, intent.commit)
            carried.append(Rewrite(ChangedFile(change=following), remainder, earlier=file))
            decided = tuple(hunk for hunk in draft.hunks if hunk.decision != "pending")
            left.append(Rewrite(file, Draft(draft.base, decided, draft.serial)))
        save_drafts(following, carried)
        save_drafts(change, left)
    if not intent.parent:  # the notice that it is empty
        Repository.objects.filter(pk=change.repository_id, status=Repository.Status.READY).update(message="")
    _record("change:commit", intent, mirror, facts, evidence)
    return following


def finish_revert(intent: Intent, mirror: Mirror, open_change: Change, evidence: Evidence) -> None:
    """Also brings the session's open change up to the revert."""
    _claim(intent)
    reverted = Change.objects.filter(pk=intent.change_id)
    reverted.update(status=Change.Status.REVERTED, revert_commit=intent.commit)
    open_change = lock_open_change(open_change.id)
    if open_change.branch == intent.branch and not Intent.objects.filter(change=open_change).exists():
        open_change.base_commit = intent.commit
        open_change.save(update_fields=["base_commit"])
        ledger.advance(open_change)
        for batch in in_batches(files_of(open_change).exclude(hunks__decision="accepted")):
            save_drafts(open_change, [Rewrite(file, _rebased(draft, mirror, intent.commit)) for file, draft in batch])
    _record("change:revert", intent, mirror, {"reverted_commit": intent.change.commit}, evidence)


def _rebased(draft: Draft, mirror: Mirror, commit: str) -> Draft:
    """A draft that overlaps what is there keeps its own base, and its commit reports the conflict."""
    theirs = version_at(mirror, commit, draft.base.path)
    if theirs == draft.base or draft.base.mode == ABSENT:
        return draft
    merged = merge(draft.base, draft.staged, theirs)
    return Draft(theirs).stage(merged) if merged else draft


def _claim(intent: Intent) -> None:
    if not intents.close(intent):
        raise Conflict("change_closed", "Another request has just finished this. Look again.")


def _record(type: str, intent: Intent, mirror: Mirror, facts: dict[str, Any], evidence: Evidence) -> None:
    differences = differences_between(mirror, intent.parent, intent.commit)
    detail = {
        **intent.facts(),
        **facts,
        "parent": intent.parent or None,
        "message": intent.message,
        "paths": [spell(path) for path, _, _ in differences],
        "diff_hash": diff_hash(differences),
    }
    receipts.declare(intent, record(type, detail, actor=intent.actor, run_id=evidence.run_id), evidence.records)
