"""What a change lays over its commit, and how to keep that up to date without reading all its files again."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import QuerySet

from changes.git.snapshot import Entry
from changes.hunks import ABSENT
from changes.ledger import Side
from changes.models import Change, ChangedFile
from tenants.prepared import Prepared


def _reader(side: Side) -> Prepared[tuple[Any, ...]]:
    def written_after(change_id: str, revision: int) -> QuerySet[ChangedFile, tuple[Any, ...]]:
        columns = (f"{name}_{part}" for name in ("base", side) for part in ("path", "mode", "oid"))
        return ChangedFile.objects.filter(change=change_id, revision__gt=revision).values_list("id", *columns)

    return Prepared(written_after)


_WRITTEN_AFTER = {"accepted": _reader("accepted"), "staged": _reader("staged")}


class _File(NamedTuple):
    base_path: str
    in_base: bool
    path: str
    entry: Entry | None


@dataclass(frozen=True)
class Overlay:
    change_id: str
    side: Side
    revision: int
    files: Mapping[int, _File]  # by id. An unchanged one's base may be older than the commit, and must not hide that.

    @cached_property
    def entries(self) -> dict[str, Entry | None]:
        """None stands for a file that is deleted or moved away."""
        files = [self.files[id] for id in sorted(self.files)]
        left: dict[str, Entry | None] = {file.base_path: None for file in files if file.in_base}
        return left | {file.path: file.entry for file in files if file.entry}

    @cached_property
    def moves(self) -> list[tuple[str, str]]:
        return [(file.base_path, file.path) for file in self.files.values() if file.base_path != file.path]


def overlay_of(change: Change, side: Side = "staged") -> Overlay:
    return _updated(Overlay(change.id, side, -1, {}), change)


def caught_up(known: Overlay, change: Change) -> Overlay:
    """Reads only the files written since, unless some have gone, or it is of another change."""
    if known.change_id != change.id or not change.whole_revision <= known.revision <= change.revision:
        return overlay_of(change, known.side)
    return known if known.revision == change.revision else _updated(known, change)


def _updated(known: Overlay, change: Change) -> Overlay:
    files = dict(known.files)
    for id, base_path, base_mode, base_oid, path, mode, oid in _WRITTEN_AFTER[known.side](change.id, known.revision):
        if (base_path, base_mode, base_oid) == (path, mode, oid):
            files.pop(id, None)
        else:
            files[id] = _File(base_path, base_mode != ABSENT, path, None if mode == ABSENT else Entry(mode, oid))
    return Overlay(change.id, known.side, change.revision, files)
