"""Turns what a command wrote into edits, under the rules that bind any other edit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from changes import text
from changes.edits import Edit
from changes.git.snapshot import LINK, Entry
from changes.hunks import ABSENT, Version
from changes.workspace import Workspace
from tenants.paths import refuse_path, spell
from tenants.problems import Conflict, Invalid, Problem

MOST_NAMED = 30


@dataclass(frozen=True)
class Written:
    """A file that a command changed, made or deleted."""

    found: Entry | None  # as the command was given it
    left: Version


def edits_for(
    workspace: Workspace, written: Sequence[Written], allowed: Callable[[str], bool]
) -> tuple[list[Edit], str]:
    """The edits that may be staged on the workspace as it is now, and what to tell the model of them."""
    edits, refusals, layout = list[Edit](), list[str](), None
    for each in sorted(written, key=lambda each: each.left.mode != ABSENT):  # deletions make room
        path = each.left.path
        try:
            edit = _edit_for(workspace, each)
            if not allowed(spell(path)):
                raise Invalid("policy_denied", "The policy does not let a command change it. Try the editing tools.")
            if each.found is None:
                if layout is None:
                    gone = {edit.before.path for edit in edits if edit.after.mode == ABSENT}
                    layout = workspace.layout_near((other.left.path for other in written), without=gone)
                # What stands in the way may be hidden, so a clash reads like a denial.
                if layout.clash(path) or not workspace.policy.can_read(f"{path}/"):
                    raise refuse_path(spell(path), "write")
                layout.add(path)
            edits.append(edit)
        except Problem as problem:
            refusals.append(f"Not staged: {spell(path)}. {spell(problem.detail)}")
    staged = [f"Staged for review: {spell(e.after.path)}{' (deleted)' * (e.after.mode == ABSENT)}" for e in edits]
    return edits, "\n".join((*_first(staged), *_first(refusals)))


def _edit_for(workspace: Workspace, written: Written) -> Edit:
    found, path = written.found, written.left.path
    if workspace.locate(path, "write", follow=False) != path:
        raise refuse_path(path, "write")
    if workspace.entry(path) != found:
        raise Conflict("file_changed", "Someone changed it while the command ran. Run the command again.")
    if written.left.mode == LINK:
        raise Invalid("link", "A symbolic link is a person's to make.")
    before = Version(path, found.mode, workspace.load(path, found).data) if found else Version(path)
    in_lfs = text.is_lfs_pointer(before.data) or workspace.mirror.tracks_in_lfs(workspace.commit, path)
    if in_lfs and written.left.mode != ABSENT:
        raise Invalid("lfs_file", "It is stored in Git LFS.")
    return Edit(before, written.left)


def _first(lines: list[str]) -> list[str]:
    return lines if len(lines) <= MOST_NAMED else [*lines[:MOST_NAMED], f"... and {len(lines) - MOST_NAMED} more."]
