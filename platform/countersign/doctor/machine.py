"""What this machine must have."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from django.conf import settings

from countersign import environment
from countersign.doctor.findings import Finding
from tenants.egress import outer_roots
from tenants.outages import LEAST_FREE

OLDEST_GIT = (2, 37)  # earlier ones ignore http.curloptResolve, and would look a checked host up again
LITTLE_ROOM = 2**30


def variables() -> Finding:
    if unknown := environment.unknown_names():
        return Finding("warning", " ".join(unknown), "Correct or remove what is named.")
    if absent := [str(folder) for folder in outer_roots() if not os.access(folder, os.R_OK | os.X_OK)]:
        return Finding(
            "warning",
            f"COUNTERSIGN_LOCAL_REPO_ROOTS names {', '.join(absent)}, which this user cannot open.",
            "Create or mount it, or take it off the list.",
        )
    return Finding("ok", "A cluster, on PostgreSQL and Redis." if settings.IS_CLUSTER else "Embedded, on SQLite.")


def data_folder() -> Finding:
    folder: Path = settings.DATA_DIR
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Finding(
            "failed",
            f"{nearest} is not a folder that this user may write.",
            "Give it to this user, or set another COUNTERSIGN_DATA_DIR.",
        )
    free = shutil.disk_usage(nearest).free
    detail = f"{folder} {'has' if nearest == folder else 'will be made, and has'} {free // 2**20:,} MiB free."
    if free < LITTLE_ROOM:
        mend = "Make room. Its mirrors folder can be deleted while nothing runs."
        return Finding("failed" if free < LEAST_FREE else "warning", detail, mend)
    if nearest == folder and folder.stat().st_mode & 0o007:
        return Finding("warning", f"{detail} Other users can open it, and it holds code.", f"Run: chmod 700 {folder}")
    return Finding("ok", detail)


def git() -> Finding:
    mend = "Install git {}.{} or later, as with: apt-get install git".format(*OLDEST_GIT)
    try:
        said = subprocess.run(["git", "--version"], capture_output=True, text=True, timeout=10).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return Finding("failed", "No git on PATH answers.", mend)
    if tuple(map(int, re.findall(r"\d+", said)[:2])) < OLDEST_GIT:
        return Finding("failed", f"{said or 'This git'} is too old.", mend)
    if not shutil.which("ssh"):
        return Finding("warning", f"{said}, but no ssh for SSH remotes.", "Run: apt-get install openssh-client")
    return Finding("ok", f"{said}.")


def workbench() -> Finding:
    if (settings.WORKBENCH_DIR / "index.html").is_file():
        return Finding("ok", "It is built.")
    return Finding(
        "warning", "It is not built, so only the API is served.", "In frontend/, run: npm ci && npm run build"
    )
