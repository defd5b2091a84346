"""Carries what was done in a copy of a change back into it, line by line."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from changes import text, trail
from changes.drafts import files_of, read_blobs
from changes.edits import Edit
from changes.git.building import merge, patch_between
from changes.hunks import ABSENT, Version
from changes.layout import Layout
from changes.models import Change, ChangedFile
from changes.restoring import paired
from changes.workspace import Workspace
from tenants.problems import Problem


@dataclass
class Carried:
    merged: list[str] = field(default_factory=list)
    overlaps: list[tuple[str, str]] = field(default_factory=list)  # each path with its patch
    refused: list[str] = field(default_factory=list)  # which the member may no longer write, and perhaps not read


def discard(changes: Collection[Change]) -> None:
    """Nothing is left to carry. Their blobs stay, since records name them."""
    ChangedFile.objects.filter(change__in=changes).delete()
    trail.forget_files(changes)


def _steps(change: Change) -> Iterator[tuple[Version, Version]]:
    """Each file as its session found it, and as it is now."""
    for _, file, state in paired(list(files_of(change)), trail.moment_at(change.session_id, 0).files):
        if file:
            sides = state.staged if state else file.side("base"), file.side("staged")
        else:
            assert state
            sides = state.staged, state.base
        if sides[0] != sides[1]:
            blobs = read_blobs(change.id, (entry.oid for _, entry in sides))
            before, after = (Version(path, entry.mode, blobs[entry.oid]) for path, entry in sides)
            yield before, after


class Carrier:
    """Works out the edits that bring several changes' work into one workspace, in turn. Nothing is staged here."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._now = workspace, dict[str, Version]()
        self.edits: list[Edit] = []

    def carry(self, change: Change) -> Carried:
        """A file goes whole or not at all."""
        carried = Carried()
        # Those that free a path go before those that may take it.
        for before, after in sorted(_steps(change), key=lambda step: (step[0].mode == ABSENT, step[1].mode)):
            if before.mode == ABSENT or after.mode == ABSENT:
                path = after.path if before.mode == ABSENT else before.path
                before, after = replace(before, path=path), replace(after, path=path)
            if before == after:
                continue
            if barred := [side.path for side in (before, after) if not self._may_write(side.path)]:
                carried.refused.append(barred[0])
                continue
            theirs = self._version(before.path)
            if (result := merge(before, after, theirs)) and self._fits(theirs, result):
                self._now |= {theirs.path: Version(theirs.path), result.path: result}
                self.edits += [Edit(theirs, result)] * (theirs != result)
                carried.merged.append(after.path)
            else:
                carried.overlaps.append((after.path, self._patch(before, after)))
        return carried

    def _may_write(self, path: str) -> bool:
        """A right may have been lost since the edit was made."""
        try:
            return bool(self._workspace.locate(path, "write", follow=False))
        except Problem:
            return False

    def _version(self, path: str) -> Version:
        if path not in self._now:
            entry = self._workspace.entry(path)
            file = entry and self._workspace.load(path, entry)
            self._now[path] = Version(path, file.mode, file.data) if file else Version(path)
        return self._now[path]

    def _fits(self, theirs: Version, result: Version) -> bool:
        if result.mode == ABSENT or (result.path == theirs.path and theirs.mode != ABSENT):
            return True
        untouched = (path for path in self._workspace.every_path() if path not in self._now)
        present = (path for path, version in self._now.items() if version.mode != ABSENT and path != theirs.path)
        return not Layout((*untouched, *present)).clash(result.path)

    def _patch(self, before: Version, after: Version) -> str:
        if text.is_binary(before.data) or text.is_binary(after.data):
            return "[It is a binary file.]"
        return text.show(patch_between(self._workspace.mirror, [before], [after]))
