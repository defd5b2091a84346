"""Moves a change onto its branch's new tip. Where the two overlap, both versions are staged for review."""

from dataclasses import dataclass, replace
from itertools import chain

from changes import ledger
from changes.drafts import files_of, in_batches, save_draft
from changes.git.building import merge, merge_lines, version_at
from changes.git.mirror import Mirror
from changes.git.snapshot import LINK, SUBMODULE
from changes.hunks import ABSENT, Draft, Version
from changes.layout import Layout
from changes.models import Change
from changes.review import lock_undisturbed
from changes.text import is_binary
from tenants.access import Rights
from tenants.paths import spell
from tenants.problems import Conflict
from tenants.recording import record


@dataclass(frozen=True)
class Update:
    moved: bool
    conflicts: list[str]  # as stored, and whether or not the caller may read them


def update(change: Change, mirror: Mirror, tip: str, *, rights: Rights) -> Update:
    """The caller opens the transaction."""
    change = lock_undisturbed(change.id)
    earlier, conflicts, rewritten = change.base_commit, [], False
    change.base_commit = tip = tip or earlier
    change.save(update_fields=["base_commit"])
    files = list(files_of(change))
    vacated = {file.base_path for file in files if file.base_mode != ABSENT and not file.is_unchanged}
    layout = Layout(path for path in mirror.snapshot(tip).files if path not in vacated)
    for file, draft in chain.from_iterable(in_batches(files)):
        theirs = version_at(mirror, tip, draft.base.path)
        if draft.base.mode == ABSENT and draft.base.path in vacated:
            theirs = draft.base  # what the branch has there is another row's, which this change moves or deletes
        if theirs.mode == SUBMODULE or _blocked(draft, theirs, layout):
            raise _taken(draft.staged.path, rights)
        if theirs != draft.base:
            draft, clean = onto(draft, theirs)
            save_draft(change, file, draft)
            conflicts += [] if clean else [draft.staged.path]
            rewritten = True
    if tip == earlier and not rewritten:  # a file carried over a commit can be older than the change's base
        return Update(False, [])
    ledger.advance(change, whole=True)
    detail = {"change_id": change.id, "from": earlier or None, "to": tip, "conflicts": list(map(spell, conflicts))}
    record("change:update", detail, actor=rights.member)
    return Update(True, conflicts)


def _blocked(draft: Draft, theirs: Version, layout: Layout) -> bool:
    """Whether the branch has put something else where this file is going."""
    arriving = (side for side in (draft.accepted, draft.staged) if side.mode != ABSENT)
    return any(layout.clash(side.path) for side in arriving if side.path != theirs.path or theirs.mode == ABSENT)


def _taken(path: str, rights: Rights) -> Conflict:
    paths = [spell(path)] if rights.policy.can_read(path) else []
    return Conflict(
        "path_clash",
        f"The branch now has something else at {''.join(paths) or 'a path of this change'}. "
        "Reject the hunk that adds or moves that file, or move it elsewhere, and update again.",
        paths=paths,
    )


def onto(draft: Draft, theirs: Version) -> tuple[Draft, bool]:
    """Accepted lines stay accepted unless they overlap. False if something does, and so waits for review."""
    base = draft.base

    def carried(ours: Version) -> Version | None:
        return theirs if ours == base else merge(base, ours, theirs)

    accepted, staged = carried(draft.accepted), carried(draft.staged)
    clean = accepted is not None and staged is not None
    if accepted is None:
        accepted = theirs
        if base.mode != ABSENT and have_lines(base, draft.accepted, theirs):
            data = merge_lines(base.data, draft.accepted.data, theirs.data, overlaps="theirs")
            accepted = replace(draft.accepted, data=data or b"")
    if staged is None:
        staged = draft.staged
        if have_lines(staged, theirs) and (base.mode == ABSENT or have_lines(base)):
            staged = replace(staged, data=merge_lines(base.data, staged.data, theirs.data, overlaps="mark") or b"")
    moved = Draft(theirs).stage(accepted)
    return moved.decide([hunk.id for hunk in moved.hunks], "accepted").stage(staged), clean


def have_lines(*versions: Version) -> bool:
    return not any(version.mode in (ABSENT, LINK) or is_binary(version.data) for version in versions)
