"""Reads what a command changed from the layer that took its writes, once all of its processes are dead."""

import os
import stat
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import pygit2

from changes.edits import LARGEST_EDIT
from changes.git.building import entry_of
from changes.git.command import run_git
from changes.git.snapshot import EXECUTABLE, LINK, REGULAR, SUBMODULE, Entry, to_name, to_raw
from changes.hunks import Version
from changes.layout import folders_of
from changes.workspace import Workspace
from sandbox.mounts import View
from sandbox.scratch import NEVER_NEW, holds, open_up
from sandbox.staging import Written
from tenants.paths import is_git_folder, spell
from tenants.problems import Invalid, TooLarge

MOST_FILES = 500
MOST_BYTES = 64 * 2**20
LONGEST_PATH, DEEPEST_PATH = 2000, 200


def collect(workspace: Workspace, view: View, scratch: Path) -> tuple[Written, ...]:
    """New files are left out if git would ignore them, or if the setup made them."""
    layer, files, (*environment, given) = scratch / "workspace", workspace.files, view.workspace
    open_up(layer)
    present, replaced = _survey(layer, overlay=view.overlay)
    gone = [
        path
        for path, entry in (files.items() if replaced else ())
        if path not in present and entry.mode != SUBMODULE and not replaced.isdisjoint((path, *folders_of(path), ""))
        if os.path.lexists(given / path)  # one that is too large was never there
    ]
    new = present.keys() - files.keys()
    ignored = {path for path in new for built in environment if holds(built, path)}
    ignored |= _ignored(new - ignored, present, given, scratch)
    written, size = [Written(files[path], Version(path)) for path in gone], 0
    for path in sorted(present.keys() - ignored):
        if len(written) > MOST_FILES or size > MOST_BYTES:
            break
        if left := _read(layer, path, present[path], files.get(path)):
            written.append(Written(files.get(path), left))
            size += len(left.data)
    if len(written) > MOST_FILES or size > MOST_BYTES:
        raise TooLarge(
            "too_much_changed",
            f"It changed more than {MOST_FILES} files or {MOST_BYTES >> 20} MiB. Run it on fewer paths.",
        )
    return tuple(written)


def _survey(layer: Path, *, overlay: bool) -> tuple[dict[str, os.stat_result], set[str]]:
    """The layer's files and links, and the paths at which it covers all that lay beneath."""
    present, replaced, waiting = dict[str, os.stat_result](), set[str]() if overlay else {""}, [""]
    while waiting:
        prefix = waiting.pop()
        for entry in list(os.scandir(layer / prefix)):
            path, facts = prefix + entry.name, entry.stat(follow_symlinks=False)
            if is_git_folder(entry.name):
                continue
            if len(to_raw(path)) > LONGEST_PATH or path.count("/") > DEEPEST_PATH:
                raise Invalid(
                    "invalid_path", f"It wrote a path of over {LONGEST_PATH} bytes or {DEEPEST_PATH} folders."
                )
            if stat.S_ISDIR(facts.st_mode):
                waiting.append(f"{path}/")
                with suppress(OSError):
                    if os.getxattr(entry.path, "user.overlay.opaque") == b"y":  # removed and made again
                        replaced.add(path)
                continue
            replaced.add(path)  # by a file, or by the device that marks a deletion
            if stat.S_ISREG(facts.st_mode) or stat.S_ISLNK(facts.st_mode):
                present[path] = facts
    return present, replaced


def _read(layer: Path, path: str, facts: os.stat_result, found: Entry | None) -> Version | None:
    """None if it is as it was found."""
    file = layer / path
    if stat.S_ISLNK(facts.st_mode):
        left = Version(path, LINK, to_raw(str(file.readlink())))
    else:
        mode = EXECUTABLE if facts.st_mode & stat.S_IXUSR else REGULAR
        if facts.st_size > LARGEST_EDIT:
            if found == Entry(mode, str(pygit2.hashfile(str(file)))):
                return None
            raise TooLarge("file_too_large", f"{spell(path)} is larger than {LARGEST_EDIT >> 20} MiB.")
        left = Version(path, mode, file.read_bytes())
    return None if entry_of(left) == found else left


def _ignored(new: Collection[str], present: Mapping[str, os.stat_result], given: Path, scratch: Path) -> set[str]:
    """Git is shown a tree of nothing but .gitignore files, and never one that the command could shape."""
    if not new:
        return set()
    rules = scratch / "rules"
    pygit2.init_repository(rules)
    (rules / ".git/info/exclude").write_text(NEVER_NEW)
    for folder in {"", *(f"{folder}/" for path in new for folder in folders_of(path))}:
        name = f"{folder}.gitignore"
        source = (layer := scratch / "workspace" if name in present else given) / name
        with suppress(OSError):
            if holds(layer, name) and stat.S_ISREG((facts := source.lstat()).st_mode) and facts.st_size <= 2**20:
                (rules / folder).mkdir(parents=True, exist_ok=True)
                (rules / name).write_bytes(source.read_bytes())
    names = b"".join(b"./%b\0" % to_raw(path) for path in new)
    result = run_git(["check-ignore", "--no-index", "--stdin", "-z"], folder=rules, given=names)
    if result.status > 1:
        raise Invalid("invalid_path", "Git could not tell which of the new files are ignored.")
    return {to_name(name).removeprefix("./") for name in result.output.split(b"\0")}
