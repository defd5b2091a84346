"""Keeps a change's revision and fingerprints up to date, at a cost that does not grow with the change.

A fingerprint is the XOR of one keyed digest a file. The key and the XOR never leave the server, so nobody
can choose files whose digests cancel out.
"""

import hashlib
import hmac
from typing import Literal

from changes.models import Change, ChangedFile

Side = Literal["accepted", "staged"]
_SIDES: tuple[Side, ...] = ("accepted", "staged")
_COLUMNS = ["revision", "whole_revision", "accepted_sum", "staged_sum", "stored_bytes", "updated_at"]


def fingerprint(change: Change, side: Side) -> str:
    """Names that side's exact content. The two agree when no hunk is pending."""
    facts = (change.id, change.base_commit, getattr(change, f"{side}_sum"))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:20]


def version_of(change: Change) -> str:
    """Covers base and accepted only, so the agent can go on staging while someone commits."""
    return fingerprint(change, "accepted")


def toggle(change: Change, file: ChangedFile) -> None:
    """Takes a file into the fingerprints, or out again."""
    for side in _SIDES:
        if (step := (file.side("base"), file.side(side)))[0] != step[1]:
            digest = hmac.digest(change.key.encode(), ascii(step).encode(), "sha256")
            total = int(getattr(change, f"{side}_sum"), 16) ^ int.from_bytes(digest)
            setattr(change, f"{side}_sum", f"{total:x}")


def advance(change: Change, *, whole: bool = False) -> int:
    """The caller holds the change's lock. After a `whole` revision, watchers read all of it again."""
    change.revision += 1
    if whole:
        change.whole_revision = change.revision
    change.save(update_fields=_COLUMNS)
    return change.revision
