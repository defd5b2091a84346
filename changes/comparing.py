"""How the files of two workspaces differ."""

from dataclasses import replace

from audit.redaction import Redactor
from changes.git.building import NOTHING
from changes.git.snapshot import SUBMODULE
from changes.recorded import LARGEST_DRAWN, Omitted, RecordedDiff, drawn, masked_text
from changes.workspace import Workspace
from tenants.paths import spell

MOST_COMPARED = 300


def compare(old: Workspace, new: Workspace, redactor: Redactor) -> tuple[list[RecordedDiff], int]:
    """Of the files that each shows. Also returns how many more differ."""
    paths = {path for path, _ in old.files.items() ^ new.files.items()}
    staged = {*old.staged.files, *new.staged.files}
    chosen = sorted(paths, key=lambda path: (path not in staged, path))[:MOST_COMPARED]
    return [_diff(old, new, path, redactor) for path in sorted(chosen)], len(paths) - len(chosen)


def _diff(old: Workspace, new: Workspace, path: str, redactor: Redactor) -> RecordedDiff:
    before, after, name = old.files.get(path, NOTHING), new.files.get(path, NOTHING), spell(path)
    diff = RecordedDiff(
        name,
        name,
        "add" if before == NOTHING else "delete" if after == NOTHING else "edit",
        f"{before.mode:06o}",
        f"{after.mode:06o}",
    )
    try:
        return diff if before.oid == after.oid else drawn(diff, _text(old, path, redactor), _text(new, path, redactor))
    except Omitted as omitted:
        return replace(diff, omitted=omitted.args[0])


def _text(workspace: Workspace, path: str, redactor: Redactor) -> bytes:
    if (entry := workspace.files.get(path)) is None:
        return b""
    if entry.mode == SUBMODULE:
        return f"Subproject commit {entry.oid}\n".encode()
    if path not in workspace.staged.files and workspace.mirror.size(entry.oid) > LARGEST_DRAWN:
        raise Omitted("too_large")
    if len(data := workspace.load(path, entry).data) > LARGEST_DRAWN:
        raise Omitted("too_large")
    return masked_text(data, redactor)
