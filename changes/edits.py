"""Works out what a write, edit, deletion or move would make of a file. Nothing is staged here."""

from collections.abc import Callable
from dataclasses import dataclass

from audit.redaction import Redactor
from changes import conflicts, text
from changes.git.snapshot import EXECUTABLE, LINK, REGULAR, SUBMODULE
from changes.hunks import Version
from changes.layout import folders_of
from changes.secrets.masking import Masked
from changes.workspace import Workspace
from tenants.paths import refuse_path, spell
from tenants.problems import Conflict, Invalid, TooLarge

LARGEST_EDIT = 32 * 2**20


@dataclass(frozen=True)
class Edit:
    before: Version
    after: Version

    def __post_init__(self) -> None:
        if (size := max(len(self.before.data), len(self.after.data))) > LARGEST_EDIT:
            raise TooLarge("file_too_large", f"The file has {size:,} bytes; {LARGEST_EDIT:,} can be staged.")


def write(
    workspace: Workspace, path: str, content: str, *, executable: bool | None = None, masked_by: Redactor | None = None
) -> Edit:
    real = workspace.locate(path, "write")
    if workspace.entry(real):
        before = _open(workspace, path, real)
    else:
        _check_room(workspace, path, real)
        before = Version(real)
    _check_not_lfs(workspace, before)
    mode = (before.mode or REGULAR) if executable is None else EXECUTABLE if executable else REGULAR
    return Edit(before, Version(real, mode, _alter(before.data, lambda data: text.rewrite(data, content), masked_by)))


def replace(
    workspace: Workspace,
    path: str,
    old_text: str,
    new_text: str,
    *,
    everywhere: bool = False,
    masked_by: Redactor | None = None,
) -> Edit:
    before = _open(workspace, path, workspace.locate(path, "write"))
    _check_not_lfs(workspace, before)
    data = _alter(before.data, lambda data: text.replace(data, old_text, new_text, everywhere=everywhere), masked_by)
    return Edit(before, Version(before.path, before.mode, data))


def resolve(workspace: Workspace, path: str, keep: conflicts.Keep) -> Edit:
    before = _open(workspace, path, workspace.locate(path, "write"))
    data = conflicts.resolve(before.data, keep)
    if data == before.data:
        raise Conflict("no_conflict", f"{path} has no whole conflict left. Edit any stray markers by hand.")
    return Edit(before, Version(before.path, before.mode, data))


def delete(workspace: Workspace, path: str) -> Edit:
    """Deletes a link itself, not its target."""
    before = _open(workspace, path, workspace.locate(path, "write", follow=False))
    return Edit(before, Version(before.path))


def move(workspace: Workspace, path: str, new_path: str) -> Edit:
    source = workspace.locate(path, "write", follow=False)
    target = workspace.locate(new_path, "write", follow=False)
    before = _open(workspace, path, source)
    if workspace.entry(target):
        raise Invalid("path_taken", f"{new_path} exists already. Delete it first, or choose another name.")
    _check_room(workspace, new_path, target, leaving=source)
    in_lfs = [workspace.mirror.tracks_in_lfs(workspace.commit, name) for name in (source, target)]
    if in_lfs[0] != in_lfs[1] and before.mode != LINK:
        raise Invalid("lfs_file", "Git LFS tracks only one of the two paths, so this move is a person's to make.")
    return Edit(before, Version(target, before.mode, before.data))


def _alter(data: bytes, alter: Callable[[bytes], bytes], masked_by: Redactor | None) -> bytes:
    """A person edits the file itself, and an agent the masked text that it was shown."""
    if masked_by is None:
        return alter(data)
    masked = Masked(data, masked_by)
    return masked.restore(alter(masked.data))


def _open(workspace: Workspace, path: str, real: str) -> Version:
    file = workspace.load(real, workspace.existing(path, real))
    if file.mode == SUBMODULE:
        raise _in_submodule(real)
    return Version(real, file.mode, file.data)


def _in_submodule(path: str) -> Invalid:
    return Invalid("submodule", f"{spell(path)} is a submodule. It is changed in its own repository.")


def _check_not_lfs(workspace: Workspace, version: Version) -> None:
    if text.is_lfs_pointer(version.data) or workspace.mirror.tracks_in_lfs(workspace.commit, version.path):
        raise Invalid("lfs_file", "This path is stored in Git LFS, so its content cannot be edited here.")


def _check_room(workspace: Workspace, path: str, real: str, leaving: str = "") -> None:
    clash = workspace.layout_near([real], without={leaving}).clash(real)
    visible = clash and any(clash.path in (name, *folders_of(name)) for name in workspace.files)
    # A denied folder's name is refused whether or not the folder exists.
    if not visible and (clash or not workspace.policy.can_read(f"{real}/")):
        raise refuse_path(path, "write")
    if clash is None:
        return
    other, entry = spell(clash.path), workspace.entry(clash.path)
    if clash.kind == "file" and entry and entry.mode == SUBMODULE:
        raise _in_submodule(other)
    cause = {
        "file": f"{other} is a file, so nothing can go beneath it",
        "folder": f"{other} is a folder, so it cannot be a file too",
        "case": f"{other} exists, and differs only in letter case, which breaks checkouts on macOS and Windows",
    }[clash.kind]
    raise Invalid("path_clash", f"{cause}. Choose another path.")
