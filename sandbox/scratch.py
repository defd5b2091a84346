"""The folders that commands run in. Each is locked by its process, since several may share the data folder."""

import fcntl
import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from django.conf import settings

from changes.layout import folders_of

NEVER_NEW = "__pycache__/\nnode_modules/\n.venv/\n"  # ignored, even where no .gitignore says so


def scratch_root() -> Path:
    (root := settings.DATA_DIR / "workspaces").mkdir(exist_ok=True)
    return root


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def holds(folder: Path, path: str) -> bool:
    """Whether something is at that path with no link on the way. A command's link can lead to the server's files."""
    above = (folder / name for name in folders_of(path))
    return os.path.lexists(folder / path) and not any(map(os.path.islink, above))


def open_up(folder: Path) -> None:
    """Undoes what a command did to keep its owner out. chmod follows no link that it meets on the way."""
    subprocess.run(["/bin/chmod", "-R", "u+rwX", folder], capture_output=True)


def remove(folder: Path) -> None:
    """By rm, which unlike shutil copes with any depth."""
    command = ["/bin/rm", "-rf", str(folder)]
    if subprocess.run(command, capture_output=True).returncode:
        open_up(folder)
        subprocess.run(command, capture_output=True)


def keep_only_results(folder: Path, inputs: Iterable[str]) -> None:
    """Of a setup that ran there. An input would still show through once a change had deleted it."""
    open_up(folder)
    remove(folder / "tmp")
    for path in inputs:
        if holds(folder / "workspace", path):
            with suppress(IsADirectoryError):
                (folder / "workspace" / path).unlink()


def publish(folder: Path, place: Path) -> None:
    """By one rename, after its files are on the disk: a folder that exists is whole."""
    subprocess.run(["/bin/sync", "--file-system", folder], check=True)
    folder.rename(place)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    root = scratch_root()
    with ExitStack() as stack:
        with _locked(root, fcntl.LOCK_SH):  # or it would look abandoned until it is locked
            holder = Path(mkdtemp(dir=root))
            stack.enter_context(_locked(holder, fcntl.LOCK_EX))
        stack.callback(remove, holder)
        (folder := holder / "files").mkdir()  # one down, so that it can be moved away
        yield folder


def clear_abandoned_copies() -> None:
    root = scratch_root()
    with _locked(root, fcntl.LOCK_EX):
        holders = list(root.iterdir())
    for holder in holders:
        with suppress(OSError), _locked(holder, fcntl.LOCK_EX | fcntl.LOCK_NB):
            remove(holder)
