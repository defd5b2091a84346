"""Which commit last changed each line of a file."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

import pygit2

from changes.git.command import run_git
from changes.git.mirror import Mirror
from changes.models import Receipt
from changes.workspace import Workspace
from tenants.problems import Conflict, Problem

MOST_SECONDS = 30
_STRETCH = re.compile(rb"^([0-9a-f]{40}) \d+ (\d+) (\d+)$", re.MULTILINE)
_LAST_SECOND = 253_402_300_799  # of the year 9999


@dataclass(frozen=True)
class Stretch:
    line: int
    lines: int
    commit: str


@dataclass(frozen=True)
class Blamed:
    commit: str
    author: str
    time: datetime
    subject: str
    has_receipt: bool


def blame(workspace: Workspace, path: str) -> tuple[list[Stretch], list[Blamed]]:
    """It tells nothing of a file's earlier names or contents, which path rules may hide."""
    file, mirror = workspace.read(path), workspace.mirror
    if file.kind != "text":
        return [], []
    arguments = ["--literal-pathspecs", "blame", "--incremental", "--no-textconv", workspace.commit, "--", file.path]
    try:
        result = run_git(arguments, folder=mirror.folder, timeout=MOST_SECONDS)
    except Problem:
        raise Conflict("blame_too_slow", f"This file's history took over {MOST_SECONDS} s. Use a clone.") from None
    if result.status:
        raise RuntimeError(f"git blame failed: {result.errors}")
    stretches = [Stretch(int(line), int(lines), id.decode()) for id, line, lines in _STRETCH.findall(result.output)]
    ids = sorted({stretch.commit for stretch in stretches})
    ours = set(Receipt.objects.filter(repo_id=mirror.repository.id, commit__in=ids).values_list("commit", flat=True))
    commits = [_describe(mirror, id, id in ours) for id in ids]
    return sorted(stretches, key=lambda stretch: stretch.line), commits


def _describe(mirror: Mirror, commit: str, has_receipt: bool) -> Blamed:
    author = mirror.git[commit].peel(pygit2.Commit).author
    time = datetime.fromtimestamp(min(max(author.time, 0), _LAST_SECOND), UTC)
    return Blamed(commit, author.raw_name.decode(errors="replace"), time, mirror.subject(commit), has_receipt)
