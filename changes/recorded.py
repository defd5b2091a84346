"""Draws the diff that `change:stage` records describe, from the blobs that they name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import pygit2
from django.db.models.functions import Length

from audit.redaction import Redactor
from changes import text
from changes.hunks import ABSENT
from changes.models import Blob
from tenants.access import policy_of
from tenants.models import Member, Repository
from tenants.vault import tenant_redactor

LARGEST_DRAWN = 2**20

Omission = Literal["hidden", "erased", "altered", "binary", "too_large"]


@dataclass(frozen=True)
class _Side:
    change_id: str
    path: str
    mode: str
    oid: str

    @property
    def absent(self) -> bool:
        return int(self.mode, 8) == ABSENT


@dataclass(frozen=True)
class RecordedDiff:
    path: str
    old_path: str
    kind: Literal["add", "delete", "edit"]
    old_mode: str
    new_mode: str
    patch: str = ""
    added: int = 0
    removed: int = 0
    omitted: Omission | None = None


class Omitted(Exception):
    pass


def recorded_diffs(edits: Iterable[Mapping[str, Any]], repository_id: str, reader: Member) -> list[RecordedDiff]:
    """Whoever reads the audit needs no grant, but path rules still keep a file's lines from them."""
    repository, redactor = Repository.objects.filter(pk=repository_id).first(), tenant_redactor()
    policy = repository and policy_of(reader, repository)
    diffs = []
    for old, new in _joined(edits):
        diff = RecordedDiff(
            new.path, old.path, "add" if old.absent else "delete" if new.absent else "edit", old.mode, new.mode
        )
        try:
            if not policy:
                raise Omitted("erased")
            if not (policy.can_read(old.path) and policy.can_read(new.path)):
                raise Omitted("hidden")
            diffs.append(diff if old.oid == new.oid else drawn(diff, _text(old, redactor), _text(new, redactor)))
        except Omitted as omitted:
            diffs.append(replace(diff, omitted=omitted.args[0]))
    return diffs


def _joined(edits: Iterable[Mapping[str, Any]]) -> list[tuple[_Side, _Side]]:
    """Joins edits of a file into one, unless someone else changed it between them."""
    spans: list[tuple[_Side, _Side]] = []
    latest: dict[tuple[str, str], int] = {}
    for edit in edits:
        old = _Side(edit["change_id"], edit["old_path"], edit["old_mode"], edit["old_blob"])
        new = _Side(edit["change_id"], edit["path"], edit["new_mode"], edit["new_blob"])
        index = latest.pop((old.path, old.oid), len(spans))
        spans[index : index + 1] = [(spans[index][0] if index < len(spans) else old, new)]
        latest[new.path, new.oid] = index
    return [
        (old, new)
        for old, new in spans
        if not (old.absent and new.absent) and replace(old, change_id=new.change_id) != new
    ]


def _text(side: _Side, redactor: Redactor) -> bytes:
    if side.absent:
        return b""
    blobs = Blob.objects.filter(change=side.change_id, oid=side.oid)
    size = blobs.values_list(Length("data"), flat=True).first()
    if size is not None and size > LARGEST_DRAWN:
        raise Omitted("too_large")
    stored = blobs.values_list("data", flat=True).first()
    if stored is None:
        raise Omitted("erased")
    if str(pygit2.hash(data := bytes(stored))) != side.oid:
        raise Omitted("altered")
    return masked_text(data, redactor)


def masked_text(data: bytes, redactor: Redactor) -> bytes:
    if (content := text.readable(data)) is None:
        raise Omitted("binary")
    return redactor.text(text.show(content)).encode()


def drawn(diff: RecordedDiff, old: bytes, new: bytes) -> RecordedDiff:
    patch = pygit2.Patch.create_from(old, new)
    _, marker, hunks = (patch.text or "").partition("\n@@")
    _, added, removed = patch.line_stats
    return replace(diff, patch=marker[1:] + hunks, added=added, removed=removed)
