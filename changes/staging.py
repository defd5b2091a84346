"""Opens a change and its workspace, and stages edits in it. The origin is never touched."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from changes.drafts import files_of, load_draft, read_blob, save_draft
from changes.edits import Edit
from changes.git.building import NOTHING, Difference, diff_hash, entry_of
from changes.git.mirror import Mirror
from changes.hunks import ABSENT, Draft, Version
from changes.ledger import Side
from changes.models import Change, ChangedFile, StoredHunk
from changes.overlay import Overlay, overlay_of
from changes.workspace import Staged, Workspace
from tenants import caps
from tenants.access import Rights
from tenants.models import Member
from tenants.paths import spell
from tenants.problems import Conflict
from tenants.recording import record


def check_open(change: Change) -> Change:
    if change.status != Change.Status.OPEN:
        raise Conflict("change_closed", "This change is committed. Its pending hunks are in the session's next change.")
    return change


def lock_open_change(change_id: str) -> Change:
    """Every write to a change starts here, inside its transaction."""
    return check_open(Change.objects.select_for_update(no_key=True).get(pk=change_id))


def open_commit(mirror: Mirror, commit: str, rights: Rights, staged: Staged | None = None) -> Workspace:
    """A file that has since moved to a denied path is hidden under its old name too."""
    policy, workspace = rights.policy, Workspace(mirror, commit, rights.policy, staged)  # which fetches, if need be
    moves = mirror.renames(commit, mirror.tip(rights.repository.default_branch))
    if hidden := frozenset(old for old, new in moves if not policy.can_read(new)):
        return Workspace(mirror, commit, replace(policy, hidden=policy.hidden | hidden), staged)
    return workspace


def open_workspace(mirror: Mirror, change: Change, rights: Rights, side: Side = "staged") -> Workspace:
    return workspace_with(overlay_of(change, side), mirror, change, rights)


def workspace_with(overlay: Overlay, mirror: Mirror, change: Change, rights: Rights) -> Workspace:
    # Until a move out of a denied path is committed, the file is as hidden under its new name.
    if moved_out := frozenset(new for old, new in overlay.moves if not rights.policy.can_read(old)):
        rights = replace(rights, policy=replace(rights.policy, hidden=moved_out))
    return open_commit(mirror, change.base_commit, rights, Staged(overlay.entries, partial(read_blob, change.id)))


def describe_edit(edit: Edit) -> dict[str, Any]:
    old, new = entry_of(edit.before), entry_of(edit.after)
    return {
        "path": spell(edit.after.path),
        "old_path": spell(edit.before.path),
        "old_mode": f"{old.mode:06o}",
        "new_mode": f"{new.mode:06o}",
        "old_blob": old.oid,
        "new_blob": new.oid,
    }


def check_room(change: Change, edits: Sequence[Edit]) -> None:
    """Before they are staged, under the same lock."""
    paths = {edit.before.path for edit in edits}
    caps.STAGED_FILES.check(files_of(change).exclude(staged_path__in=paths).count() + len(paths))
    size = change.stored_bytes + sum(len(edit.after.data) for edit in edits)
    caps.STAGED_MIB.check(math.ceil(size / 2**20))


def stage(change: Change, edit: Edit, *, actor: Member, step: str, run_id: str | None = None) -> None:
    """The caller holds the change's lock, and worked the edit out under it."""
    file, draft = _draft_for(change, edit)
    namesakes = StoredHunk.objects.filter(file__change=change, file__base_path=draft.base.path).exclude(file=file.pk)
    staged = draft.stage(edit.after, set(namesakes.values_list("public_id", flat=True)))
    save_draft(change, file, staged, step=step)
    known = {hunk.id for hunk in draft.having("pending")}
    detail = {
        "change_id": change.id,
        **describe_edit(edit),
        "hunks": [hunk.id for hunk in staged.having("pending") if hunk.id not in known],
        "diff_hash": diff_hash(_differences(edit)),
    }
    record("change:stage", detail, actor=actor, run_id=run_id)


def _draft_for(change: Change, edit: Edit) -> tuple[ChangedFile, Draft]:
    """Several files can have one path: the one that is there, and those deleted from there."""
    here, before = list(files_of(change).filter(staged_path=edit.before.path)), entry_of(edit.before)
    for file in here:
        if file.side("staged")[1] == before:
            draft = load_draft(file)
            if draft.base.mode == ABSENT and len(draft.having("pending")) == len(draft.hunks):
                return file, Draft(Version(edit.after.path))  # a new file that moves is simply new elsewhere
            return file, draft
    outdated = next((file for file in here if file.is_unchanged), None)
    return outdated or ChangedFile(change=change), Draft(edit.before)


def _differences(edit: Edit) -> list[Difference]:
    old, new = ({version.path: entry_of(version)} for version in (edit.before, edit.after))
    return [Difference(path, old.get(path, NOTHING), new.get(path, NOTHING)) for path in {*old, *new}]
