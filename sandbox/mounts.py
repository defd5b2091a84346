"""All that a command can see: the arguments that build its namespaces."""

import os
import shutil
import ssl
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

WORKSPACE = "/workspace"
HOME = "/home/agent"
OPT = "/opt"
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
# The folders that it can write, by their names in its scratch folder.
WRITABLE = {"workspace": WORKSPACE, "home": HOME, "tmp": "/tmp"}

# What programs in /usr need from /etc in order to start. The rest may hold the host's secrets.
_FROM_ETC = (
    *("alternatives", "ld.so.cache", "localtime", "mime.types", "os-release", "protocols", "services"),
    *("java-*", "ssl/certs/java"),
)
_MADE_IN_ETC = {
    "passwd": f"agent:x:1000:1000::{HOME}:/bin/sh\n",
    "group": "agent:x:1000:\n",
    "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
}


@dataclass(frozen=True)
class View:
    """Layers go from the bottom up, and a command never changes them."""

    workspace: Sequence[Path] = ()
    home: Sequence[Path] = ()
    hidden: Sequence[Path] = ()  # the server's own folders, which must not show even if they lie under /usr
    overlay: bool = False  # or the layers are copied
    opt: Path | None = None  # programs from outside /usr, which it gets read-only at OPT


def prepare(folder: Path, view: View, shared_memory: int) -> list[str]:
    """Lays `folder` out to take what the command writes, and gives bubblewrap's arguments."""
    args = ["--unshare-all", "--unshare-user", "--disable-userns", "--uid", "1000", "--gid", "1000"]
    args += ["--hostname", "sandbox", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    args += _system(folder, view.hidden)
    args += ["--ro-bind", str(view.opt), OPT] if view.opt else []
    args += ["--proc", "/proc", "--dev", "/dev", "--size", str(shared_memory), "--tmpfs", "/dev/shm"]
    for name, layers in (("workspace", view.workspace), ("home", view.home), ("tmp", ())):
        (written := folder / name).mkdir(exist_ok=True)
        if layers and view.overlay:
            (work := folder / f"{name}.work").mkdir()
            args += [word for layer in layers for word in ("--overlay-src", str(layer))]
            args += ["--overlay", str(written), str(work), WRITABLE[name]]
        else:
            for layer in reversed(layers):
                _copy_beneath(layer, written)
            args += ["--bind", str(written), WRITABLE[name]]
    return [*args, "--chdir", WORKSPACE, "--remount-ro", "/dev", "--remount-ro", "/"]


def _system(folder: Path, hidden: Sequence[Path]) -> list[str]:
    args = ["--ro-bind", "/usr", "/usr"]
    for top in map(Path, ("/bin", "/sbin", "/lib", "/lib32", "/lib64")):
        if top.is_symlink():
            args += ["--symlink", str(top.readlink()), str(top)]
        elif top.is_dir():
            args += ["--ro-bind", str(top), str(top)]
    in_sight = {path for path in hidden if path.is_relative_to("/usr") and path.is_dir()}
    for path in sorted(in_sight):
        if in_sight.isdisjoint(path.parents):  # nothing can be mounted in a folder that is empty and read-only
            args += ["--tmpfs", str(path), "--remount-ro", str(path)]
    for path in (path for pattern in _FROM_ETC for path in Path("/etc").glob(pattern)):
        args += ["--ro-bind-try", str(path), str(path)]
    args += ["--ro-bind-try", ssl.get_default_verify_paths().cafile or CERTIFICATES, CERTIFICATES]
    for name, content in _MADE_IN_ETC.items():
        (folder / name).write_text(content)
        args += ["--ro-bind", str(folder / name), f"/etc/{name}"]
    return args


def _copy_beneath(layer: Path, target: Path) -> None:
    """What is there already wins, as in an overlay. No link is followed, on either side."""
    waiting = [(layer, target)]
    while waiting:
        source, place = waiting.pop()
        for entry in list(os.scandir(source)):
            there = place / entry.name
            if entry.is_dir(follow_symlinks=False):
                if not os.path.lexists(there):
                    there.mkdir()
                if stat.S_ISDIR(there.lstat().st_mode):
                    waiting.append((Path(entry.path), there))
            elif (entry.is_symlink() or entry.is_file()) and not os.path.lexists(there):
                shutil.copy2(entry.path, there, follow_symlinks=False)
