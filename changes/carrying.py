"""Branches a change off another, and later carries what was done in it back, line by line."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from changes import text
from changes.drafts import files_of, load_version, read_blob, save_draft
from changes.edits import Edit
from changes.git.building import merge, patch_between
from changes.hunks import ABSENT, Draft, Version
from changes.layout import Layout
from changes.models import Change, ChangedFile
from changes.staging import changed_files, lock_open_change
from changes.workspace import Workspace
from tenants.problems import Problem


def branch_off(change_id: str, session_id: str) -> tuple[Change, str]:
    """A new change with the same staged files, all pending. `Carrier.carry` takes the text that comes with it."""
    source = lock_open_change(change_id)
    same = {name: getattr(source, name) for name in ("repository_id", "author_id", "branch", "base_commit")}
    change, start = Change.objects.create(**same, session_id=session_id), {}
    for file in changed_files(source, "staged"):
        copy, draft = ChangedFile(change=change), Draft(load_version(file, "base"))
        save_draft(change, copy, draft.stage(load_version(file, "staged")))
        start[copy.pk] = {side: (copy.side(side)[0], *copy.side(side)[1]) for side in ("base", "staged")}
    return change, json.dumps(start)


def discard(change_ids: Iterable[str]) -> None:
    """Their blobs stay, since records name them."""
    ChangedFile.objects.filter(change__in=list(change_ids)).delete()


def _steps(change: Change, start: str) -> Iterator[tuple[Version, Version]]:
    """A file keeps its row when it moves, and loses it when it is put back as it was."""

    def load(path: str, mode: int, oid: str) -> Version:
        return Version(path, mode, b"" if mode == ABSENT else read_blob(change.id, oid))

    began = json.loads(start)
    for file in files_of(change):
        path, entry = file.side("staged")
        if (sides := began.pop(str(file.pk), None)) is None:
            yield load_version(file, "base"), load_version(file, "staged")
        elif sides["staged"] != [path, *entry]:
            yield load(*sides["staged"]), load_version(file, "staged")
    yield from ((load(*sides["staged"]), load(*sides["base"])) for sides in began.values())


class Carrier:
    """Works out the edits that bring several changes' work into one workspace, in turn. Nothing is staged here."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._now = workspace, dict[str, Version]()
        self.edits: list[Edit] = []

    def carry(self, change: Change, start: str) -> tuple[list[str], list[tuple[str, str]]]:
        """The paths that were merged, and those that overlap, each with its patch. A file goes whole or not at all."""
        merged, overlaps = list[str](), list[tuple[str, str]]()
        # Those that free a path go before those that may take it.
        for before, after in sorted(_steps(change, start), key=lambda step: (step[0].mode == ABSENT, step[1].mode)):
            if before.mode == ABSENT or after.mode == ABSENT:
                path = after.path if before.mode == ABSENT else before.path
                before, after = replace(before, path=path), replace(after, path=path)
            if before == after or not all(self._may_write(side.path) for side in (before, after)):
                continue
            theirs = self._version(before.path)
            if (result := merge(before, after, theirs)) and self._fits(theirs, result):
                self._now |= {theirs.path: Version(theirs.path), result.path: result}
                self.edits += [Edit(theirs, result)] * (theirs != result)
                merged.append(after.path)
            else:
                overlaps.append((after.path, self._patch(before, after)))
        return merged, overlaps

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
