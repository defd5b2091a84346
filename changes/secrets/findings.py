"""The secrets that a change adds or moves, found in the very bytes that would be committed, and their waivers."""

import hmac
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from django.db import transaction

from audit.redaction import Redactor
from changes import ledger, text
from changes.drafts import files_of, hunks_of, paths_of, read_blob
from changes.git.building import NOTHING
from changes.hunks import ABSENT
from changes.models import Change, ChangedFile, StoredHunk, Waiver
from changes.secrets.quoting import masker_for
from changes.staging import lock_open_change
from tenants.access import Rights
from tenants.paths import spell
from tenants.problems import Conflict
from tenants.recording import record
from tenants.vault import tenant_redactor

MOST_IN_A_FILE = 100


@dataclass(frozen=True)
class _Sighting:
    digest: bytes  # of its value, under the change's key
    rule: str
    line: int
    new: bool
    lines: tuple[str, ...] = field(repr=False)


@dataclass
class Finding:
    id: str
    file: ChangedFile
    paths: Collection[str]  # all that its file shows
    path: str
    line: int
    rule: str
    new: bool
    accepted: bool
    hunks: list[str]
    waiver: Waiver | None

    @property
    def blocks(self) -> bool:
        return self.new and self.accepted and not self.waiver

    def is_open_to(self, rights: Rights) -> bool:
        return all(map(rights.policy.can_read, self.paths))

    def facts(self) -> dict[str, Any]:
        """For the audit record."""
        return {"finding_id": self.id, "path": self.path, "line": self.line, "rule": self.rule}


def findings_of(change: Change) -> list[Finding]:
    redactor, found = tenant_redactor(), dict[str, Finding]()
    waivers = {each.finding_id: each for each in Waiver.objects.filter(change=change).select_related("author")}
    sighted = [
        (file, side, sightings)
        for file in files_of(change)
        for side in ("accepted", "staged")
        if (sightings := _sightings(change, file, side, redactor))
    ]
    hunks = hunks_of((file for file, _, _ in sighted), ("public_id", "kind", "decision", "place", "patch"))
    for file, side, sightings in sighted:
        for finding in _findings_in(change, file, side, sightings, hunks[file.pk], waivers):
            first = found.setdefault(finding.id, finding)
            first.accepted |= finding.accepted
    return sorted(found.values(), key=lambda finding: (finding.path, finding.line))


def _sightings(change: Change, file: ChangedFile, side: str, redactor: Redactor) -> Sequence[_Sighting]:
    path, entry = file.side(side)
    if entry.mode == ABSENT or (path, entry.oid) == (file.base_path, file.base_oid):
        return ()
    return _search(change.id, change.key, file.base_oid, entry.oid, redactor)


def _findings_in(
    change: Change,
    file: ChangedFile,
    side: str,
    sightings: Sequence[_Sighting],
    hunks: Sequence[StoredHunk],
    waivers: Mapping[str, Waiver],
) -> Iterator[Finding]:
    path, paths = file.side(side)[0], paths_of(file, hunks)
    hunks = [hunk for hunk in hunks if hunk.decision != "rejected"]
    added = {each.public_id: "\n".join(row for row in each.patch.split("\n") if row[:1] == "+") for each in hunks}
    moves = [hunk.public_id for hunk in hunks if hunk.kind == "rename"]
    for each in sightings:
        holders = [id for id, rows in added.items() if any(line in rows for line in each.lines)]
        # A hunk can also complete a secret without adding any of its lines.
        if holders := (holders or list(added)) if each.new else [*moves, *holders]:
            id = hmac.digest(change.key.encode(), each.digest + ascii(path).encode(), "sha256").hex()[:20]
            accepted, waiver = side == "accepted", waivers.get(id)
            yield Finding(id, file, paths, spell(path), each.line, each.rule, each.new, accepted, holders, waiver)


@lru_cache(maxsize=20_000)
def _search(change_id: str, key: str, base_oid: str, oid: str, redactor: Redactor) -> tuple[_Sighting, ...]:
    """One for each value. Those past MOST_IN_A_FILE are a single finding, bound to all of them."""
    data = _content(change_id, oid)
    secrets = {tuple(data[start:end] for start, end in each.lines(data)): each for each in redactor.find(data)[::-1]}
    if not secrets:
        return ()
    base = _content(change_id, base_oid)
    old = {tuple(base[start:end] for start, end in each.lines(base)) for each in redactor.find(base)}
    ordered = sorted(secrets, key=lambda lines: (lines in old, secrets[lines].start))

    def sighting(values: object, lines: tuple[bytes, ...], rule: str, *, new: bool) -> _Sighting:
        digest = hmac.digest(key.encode(), ascii(values).encode(), "sha256")
        line = data.count(b"\n", 0, secrets[lines].start) + 1
        return _Sighting(digest, rule, line, new, tuple(text.show(each[:200]) for each in lines[:100]))

    found = [
        sighting(lines, lines, secrets[lines].rule, new=lines not in old and b"\n".join(lines) not in base)
        for lines in ordered[:MOST_IN_A_FILE]
    ]
    if rest := [lines for lines in ordered[MOST_IN_A_FILE:] if lines not in old]:
        found.append(sighting(rest, rest[0], "many-more", new=True))
    return tuple(found)


def _content(change_id: str, oid: str) -> bytes:
    data = b"" if oid == NOTHING.oid else read_blob(change_id, oid)
    return text.readable(data) or data


class SecretsFound(Conflict):
    """It names only what the member may see."""

    def __init__(self, blocking: Sequence[Finding], rights: Rights) -> None:
        shown = [finding for finding in blocking if finding.is_open_to(rights)]
        places = ", ".join(f"{finding.path}:{finding.line}" for finding in shown[:10]) or "files that you may not read"
        super().__init__(
            "secrets_found",
            f"The accepted hunks add a secret, in {places}. Take it out, or have an admin of the repository waive it.",
            paths=sorted({finding.path for finding in shown}),
        )
        self.blocking = blocking


def check_no_new_secret(change: Change, rights: Rights) -> None:
    """The caller holds the change's lock."""
    if blocking := [finding for finding in findings_of(change) if finding.blocks]:
        raise SecretsFound(blocking, rights)


@transaction.atomic
def waive(change: Change, finding_id: str, reason: str, *, rights: Rights) -> Finding:
    """It holds for that value at that path, in this change alone."""
    change = lock_open_change(change.id)
    waivable = (each for each in findings_of(change) if each.new and each.is_open_to(rights))
    if (finding := next((each for each in waivable if each.id == finding_id), None)) is None:
        raise Conflict("finding_gone", "The change has no such finding now. Look again.")
    if finding.waiver:
        raise Conflict("already_waived", f"{finding.waiver.author.username} has waived this already.")
    reason = tenant_redactor().text(masker_for(finding.file.id)(reason))
    finding.waiver = Waiver.objects.create(change=change, finding_id=finding.id, author=rights.member, reason=reason)
    ledger.advance(change)
    record("secret:waive", {"change_id": change.id, **finding.facts(), "reason": reason}, actor=rights.member)
    return finding
