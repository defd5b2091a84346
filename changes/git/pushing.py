"""Puts a commit on the origin's branch, never by force and never over someone's own edits."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from changes.git.building import NOTHING, Difference
from changes.git.command import Result, run_git
from changes.git.mirror import Mirror
from changes.git.origin import explain
from changes.git.snapshot import to_name
from changes.layout import folders_of
from tenants.problems import Conflict

PUSH_TIMEOUT = 120
# A local checkout's files follow its branch, and git refuses if any tracked file is modified.
_UPDATE_CHECKOUT = "--receive-pack=git -c receive.denyCurrentBranch=updateInstead receive-pack"
_PROTECTED = re.compile(r"protected branch|GH006|GH013", re.IGNORECASE)  # the last is for GitHub's rulesets
_DIRTY = ("Working directory has", "Could not update working tree", "Up-to-date check failed")


class Refused(Conflict):
    """The origin said no, so the commit is certainly not there."""


def push(mirror: Mirror, commit: str, branch: str, differences: Sequence[Difference], lock: IO[str]) -> None:
    options = ["push", "--porcelain"]
    if mirror.origin.address.is_local:
        _check_checkouts(Path(mirror.origin.address.path), branch, differences)
        options.append(_UPDATE_CHECKOUT)
    refspec = f"{commit}:refs/heads/{branch}"
    result = mirror.origin.run(options, [refspec], folder=mirror.folder, timeout=PUSH_TIMEOUT, lock=lock)
    if result.status == 0:
        with mirror.lock("fetch"):
            mirror.git.references.create(f"refs/heads/{branch}", commit, force=True)
        return
    if not (refusal := refusal_in(result)):
        raise explain(result)
    if any(sign in refusal for sign in _DIRTY):
        raise _dirty(branch)
    advice = "Commit to a new branch, or ask its admins."
    if _PROTECTED.search(refusal):
        advice = "The host protects that branch. Commit to a new one, and open a pull request."
    raise Refused("push_refused", f"The repository refused the commit on {branch}: {refusal}. {advice}")


def refusal_in(result: Result) -> str:
    """The origin's verdict on a push, and its own words. Empty if it gave none."""
    lines = result.output.decode(errors="replace").splitlines()
    verdict = next((line.split("\t")[-1] for line in lines if line.startswith("!")), "")
    remote = [line.removeprefix("remote:").strip() for line in result.errors.splitlines() if "remote:" in line]
    return f"{verdict} {' '.join(remote)[:500]}".strip() if "rejected" in verdict else ""


def _dirty(branch: str) -> Refused:
    return Refused(
        "checkout_dirty",
        f"{branch} is checked out with uncommitted edits, or untracked files in the way, which were left alone. "
        "Commit, stash or move them, or commit this to a new branch.",
    )


def _check_checkouts(origin: Path, branch: str, differences: Sequence[Difference]) -> None:
    """Git would overwrite an ignored file that stands where the commit adds one, or move a branch in mid-rebase."""
    listing = run_git(["worktree", "list", "--porcelain", "-z"], folder=origin).output
    checkouts = [block.split(b"\0") for block in listing.split(b"\0\0")]
    removed = {path for path, _, new in differences if new == NOTHING}
    for fields in checkouts:
        root = Path(to_name(fields[0].removeprefix(b"worktree ")))
        if b"detached" in fields and root.is_dir() and _will_return_to(root, branch):
            raise Refused(
                "checkout_dirty",
                f"{branch} is being rebased or bisected, and was left alone. Finish that, or commit to a new branch.",
            )
        if f"branch refs/heads/{branch}".encode() not in fields:
            continue
        added = (path for path, old, _ in differences if old == NOTHING)
        if any(name not in removed for path in added for name in _in_the_way(root, path)):
            raise _dirty(branch)


def _will_return_to(root: Path, branch: str) -> bool:
    folder = Path(to_name(run_git(["rev-parse", "--absolute-git-dir"], folder=root).output.removesuffix(b"\n")))
    notes = (folder / name for name in ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"))
    names = (to_name(note.read_bytes().strip()) for note in notes if note.is_file())
    return any(name.removeprefix("refs/heads/") == branch for name in names)


def _in_the_way(root: Path, path: str) -> Iterator[str]:
    """The files and links that must go before a file can be at `path`."""
    for name in reversed([path, *folders_of(path)]):
        if not _is_folder(root / name):
            if os.path.lexists(root / name):
                yield name
            return
    yield from (str(item.relative_to(root)) for item in (root / path).rglob("*") if not _is_folder(item))


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
