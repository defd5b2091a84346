"""Keeps drafts in the database, and reads a change's state from their rows."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from types import SimpleNamespace
from typing import Any

from django.db.models import Q, QuerySet

from changes import ledger
from changes.conflicts import has_markers
from changes.git.building import NOTHING, entry_of
from changes.git.snapshot import to_raw
from changes.hunks import ABSENT, Draft, Hunk, Version
from changes.models import SIDES, Blob, Change, ChangedFile, Footprint, StoredHunk
from changes.patches import draw
from changes.text import split_lines
from changes.trail import footprint_of
from tenants import bulk

_FILES_AT_ONCE = 100
_DRAFTED = ("public_id", "kind", "decision", "comment", "place", "lines")


def files_of(change: Change) -> QuerySet[ChangedFile]:
    return ChangedFile.objects.filter(change=change).order_by("id")


def hunks_of(
    files: Iterable[ChangedFile], columns: Sequence[str] = _DRAFTED, *only: Q
) -> defaultdict[int, list[StoredHunk]]:
    """By file id, and as named tuples, which are several times quicker to make than prefetched objects."""
    found = defaultdict[int, list[Any]](list)
    rows = StoredHunk.objects.filter(*only, file__in=[file.pk for file in files if file.pk])
    for row in rows.values_list("file_id", *columns, named=True):
        found[row[0]].append(row)
    return found


def paths_of(file: ChangedFile, hunks: Iterable[StoredHunk]) -> set[str]:
    """Every name that the file or its hunks show. Whoever sees it must be allowed all of them."""
    moves = (json.loads(hunk.place)["paths"] or () for hunk in hunks if hunk.kind != "edit")
    return {file.side(side)[0] for side in SIDES}.union(*moves)


def read_blob(change_id: str, oid: str) -> bytes:
    return bytes(Blob.objects.values_list("data", flat=True).get(change=change_id, oid=oid))


def read_blobs(change_id: str, oids: Iterable[str]) -> dict[str, bytes]:
    """By oid. That of an absent file is empty."""
    stored = Blob.objects.filter(change=change_id, oid__in=set(oids))
    return {NOTHING.oid: b"", **{oid: bytes(data) for oid, data in stored.values_list("oid", "data")}}


def load_versions(files: Sequence[ChangedFile], side: str) -> list[Version]:
    """Of files of one change."""
    sides = [file.side(side) for file in files]
    stored = [entry.oid for _, entry in sides if entry.mode != ABSENT]
    blobs = read_blobs(files[0].change_id, stored) if stored else {NOTHING.oid: b""}
    return [Version(path, entry.mode, blobs[entry.oid]) for path, entry in sides]


def load_draft(file: ChangedFile) -> Draft:
    return load_drafts([file])[0]


def load_drafts(files: Sequence[ChangedFile], hunks: Mapping[int, Sequence[StoredHunk]] | None = None) -> list[Draft]:
    """Of files of one change. Pass their `hunks` if they have been read."""
    hunks = hunks_of(files) if hunks is None else hunks
    bases = zip(files, load_versions(files, "base"), strict=True)
    return [Draft(base, tuple(map(_load_hunk, hunks[file.pk])), file.serial) for file, base in bases]


def in_batches(files: Iterable[ChangedFile]) -> Iterator[list[tuple[ChangedFile, Draft]]]:
    """A draft holds each of its lines several times over, so a large change's are not all loaded at once."""
    rest = iter(files)
    while some := list(islice(rest, _FILES_AT_ONCE)):
        yield list(zip(some, load_drafts(some), strict=True))


def _load_hunk(row: StoredHunk) -> Hunk:
    place = json.loads(row.place)
    return Hunk(
        after=tuple(place["after"]),
        removed=tuple(map(tuple, place["removed"])),
        added=tuple(split_lines(bytes(row.lines))),
        paths=place["paths"] and tuple(place["paths"]),
        modes=place["modes"] and tuple(place["modes"]),
        serial=place["serial"],
        id=row.public_id,
        decision=row.decision,  # type: ignore[arg-type]
        comment=row.comment,
    )


@dataclass(frozen=True)
class Rewrite:
    """New hunks were made by the step that `steps` has for their id, or else by `step`.

    Without either they are the hunks of `earlier`, or of this file, carried over.
    """

    file: ChangedFile
    draft: Draft
    step: str = ""
    steps: Mapping[str, str] = field(default_factory=dict)
    earlier: ChangedFile | None = None


def save_draft(change: Change, file: ChangedFile, draft: Draft, *, step: str = "") -> None:
    save_drafts(change, [Rewrite(file, draft, step)], step)


def save_drafts(change: Change, rewrites: Sequence[Rewrite], step: str = "") -> None:
    """The caller holds the change's lock. Earlier blobs stay, since events name them. `step` is what writes now."""
    if not rewrites:
        return
    columns = ("public_id", "decision", "step", "arrived", "lines")
    before = hunks_of((each.earlier or each.file for each in rewrites), columns)
    known = [each.file.pk for each in rewrites if each.file.pk]
    sources = [_Sources(before[(each.earlier or each.file).pk], each, change.revision + 1) for each in rewrites]
    stood = [(_sides(each.file), _standing(before[each.file.pk])) for each in rewrites]

    blobs = {oid: data for each in rewrites for oid, data in _set_sides(change, each.file, each.draft).items()}
    _write_blobs(change, blobs)
    ledger.advance(change, whole=not all(each.draft.hunks for each in rewrites))
    _write_files([each.file for each in rewrites if each.draft.hunks])
    StoredHunk.objects.filter(file__in=known).delete()

    hunks, footprints = list[Any](), []
    for each, source, was in zip(rewrites, sources, stood, strict=True):
        hunks += (own := list(_rows_for(each.file, each.draft, source)))
        steps = _standing(own)
        if each.file.pk and (_sides(each.file), steps) != was:
            footprints.append(footprint_of(each.file, paths_of(each.file, own), steps, step))
    bulk.insert(StoredHunk, list(map(vars, hunks)))
    bulk.insert(Footprint, footprints)
    if emptied := [each.file.pk for each in rewrites if each.file.pk and not each.draft.hunks]:
        ChangedFile.objects.filter(pk__in=emptied).only("id").delete()


def _write_blobs(change: Change, blobs: Mapping[str, bytes]) -> None:
    rows = [{"change_id": change.id, "oid": oid, "data": data} for oid, data in blobs.items()]
    new = Blob.objects.filter(pk__in=bulk.insert(Blob, rows, unique=["change_id", "oid"]))
    change.stored_bytes += sum(len(blobs[oid]) for oid in new.values_list("oid", flat=True))


def _write_files(files: Sequence[ChangedFile]) -> None:
    def columns(file: ChangedFile) -> dict[str, Any]:
        row = {"change_id": file.change_id, "serial": file.serial, "revision": file.revision}
        for side in SIDES:
            path, (mode, oid) = file.side(side)
            row |= {f"{side}_path": to_raw(path), f"{side}_mode": mode, f"{side}_oid": oid}
        return row

    known, new = [file for file in files if file.pk], [file for file in files if not file.pk]
    bulk.insert(ChangedFile, [{"id": file.pk, **columns(file)} for file in known], unique=["id"], replace=True)
    for file, id in zip(new, bulk.insert(ChangedFile, list(map(columns, new))), strict=True):
        file.pk = id


def _sides(file: ChangedFile) -> object:
    return file.pk and (file.side("base"), file.side("staged"))


def _standing(rows: Iterable[StoredHunk]) -> dict[str, str]:
    """The step of each hunk that is in the staged file, the oldest first."""
    return {row.public_id: row.step for row in sorted(rows, key=lambda row: row.arrived) if row.decision != "rejected"}


def _set_sides(change: Change, file: ChangedFile, draft: Draft) -> dict[str, bytes]:
    """Returns the blobs that may be new."""
    if file.pk:
        ledger.toggle(change, file)
    blobs = {}
    for side, version in zip(SIDES, (draft.base, draft.accepted, draft.staged), strict=True):
        entry = entry_of(version)
        if entry.mode != ABSENT and entry.oid != getattr(file, f"{side}_oid"):
            blobs[entry.oid] = version.data
        for part, value in (("path", version.path), ("mode", entry.mode), ("oid", entry.oid)):
            setattr(file, f"{side}_{part}", value)
    ledger.toggle(change, file)
    file.serial, file.revision = draft.serial, change.revision + 1
    return blobs


def _rows_for(file: ChangedFile, draft: Draft, sources: "_Sources") -> Iterator[Any]:
    """The columns of a `StoredHunk` each."""
    for hunk, drawing in draw(draft):
        yield SimpleNamespace(
            file_id=file.pk,
            public_id=hunk.id,
            decision=hunk.decision,
            comment=hunk.comment,
            place=json.dumps({k: getattr(hunk, k) for k in ("after", "removed", "paths", "modes", "serial")}),
            lines=(lines := b"".join(hunk.added)),
            conflict=has_markers(lines),
            **sources.of(hunk),
            **vars(drawing) | {"sizes": drawing.sizes and json.dumps(drawing.sizes)},
        )


class _Sources:
    """Which step made each hunk, and at which revision it arrived."""

    def __init__(self, rows: Sequence[StoredHunk], rewrite: Rewrite, revision: int) -> None:
        self._by_id = {row.public_id: row for row in rows}
        self._by_lines = {bytes(row.lines): row.step for row in rows}
        self._latest = max(rows, key=lambda row: row.arrived).step if rows else ""
        self._step, self._steps, self._revision = rewrite.step, rewrite.steps, revision

    def of(self, hunk: Hunk) -> dict[str, Any]:
        row = self._by_id.get(hunk.id)
        if row and not (self._step and row.decision != hunk.decision):  # else a rejected edit was made again
            return {"step": row.step, "arrived": min(row.arrived, self._revision)}
        step = self._steps.get(hunk.id) or self._step or self._by_lines.get(b"".join(hunk.added), self._latest)
        return {"step": step, "arrived": self._revision}
