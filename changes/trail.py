"""A change's past: how its files stood at each step of a session."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.db.models import Max

from changes.git.snapshot import Entry
from changes.models import Change, ChangedFile, Footprint


@dataclass(frozen=True)
class FileState:
    base: tuple[str, Entry]
    staged: tuple[str, Entry]
    paths: Collection[str]  # whoever sees it must be allowed all of these
    steps: Mapping[str, str]  # that made each hunk, by id and oldest first. Rejected ones are left out.


@dataclass(frozen=True)
class Moment:
    change_id: str  # which has the blobs
    branch: str
    base_commit: str
    files: list[FileState]


def _at(step: str) -> dict[str, object]:
    session_id, _, seq = step.partition(":")
    return {"session_id": session_id, "seq": int(seq or 0)}


def footprint_of(file: ChangedFile, paths: Collection[str], steps: Mapping[str, str], step: str) -> dict[str, object]:
    """Its columns. One with no `step` counts from the next `mark`."""
    state = json.dumps([file.side("base"), file.side("staged"), sorted(paths), steps])
    return {"change_id": file.change_id, "file_id": file.pk, "state": state, **_at(step)}


def mark(change: Change, step: str) -> None:
    """From this step on, its session works on this change, as it stands now."""
    Footprint.objects.create(change=change, state=json.dumps([change.branch, change.base_commit]), **_at(step))


def forget_files(changes: Collection[Change]) -> None:
    """The marks stay, or a session that once had the change would take an earlier one for it."""
    Footprint.objects.filter(change__in=changes).exclude(file_id=None).delete()


def moment_at(session_id: str, seq: int) -> Moment:
    own = Footprint.objects.filter(session_id=session_id, seq__lte=seq)
    change_id, last = own.values_list("change_id", "id").latest("seq", "id")
    earlier = Footprint.objects.filter(change=change_id, id__lte=last)
    newest = earlier.values("file_id").annotate(last=Max("id")).values("last")
    states = dict(Footprint.objects.filter(id__in=newest).order_by("file_id").values_list("file_id", "state"))
    branch, base_commit = json.loads(states.pop(None))
    files = [
        FileState((base[0], Entry(*base[1])), (staged[0], Entry(*staged[1])), paths, steps)
        for base, staged, paths, steps in map(json.loads, states.values())
        if steps
    ]
    return Moment(change_id, branch, base_commit, files)
