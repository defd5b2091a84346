"""Adds a note to a commit at the origin, and never at the cost of another's."""

from typing import IO

from audit.verifier.commits import NOTES
from changes.git.command import run_git
from changes.git.mirror import Mirror
from changes.git.origin import explain
from changes.git.pushing import PUSH_TIMEOUT, Refused, refusal_in
from tenants.problems import Conflict

ATTEMPTS = 10
_IDENTITY = ("-c", "user.name=Countersign", "-c", "user.email=receipts@countersign.invalid")
_ALL = f"{NOTES}*"  # a pattern, since naming a reference that is not there yet is an error


def push_note(mirror: Mirror, commit: str, text: bytes) -> None:
    """It is built on the notes as this machine last saw them. They are fetched only if the origin has others."""
    mirror.snapshot(commit)
    blob = str(mirror.git.create_blob(text))
    with mirror.lock("notes") as lock:
        for _ in range(ATTEMPTS):
            base = _tip(mirror)
            with mirror.lock("fetch"):
                add = ["notes", f"--ref={NOTES}", "add", "--force", f"--reuse-message={blob}", commit]
                added = run_git([*_IDENTITY, *add], folder=mirror.folder)
            if added.status:  # whoever may push can put anything under that name, and take it away again
                _fetch(mirror, lock)
                if _tip(mirror) == base:
                    raise Conflict("notes_unreadable", f"Git cannot add to {NOTES}: {added.errors.strip()[:500]}")
                continue
            result = mirror.origin.run(
                ["push", "--porcelain"], [f"{NOTES}:{NOTES}"], folder=mirror.folder, timeout=PUSH_TIMEOUT, lock=lock
            )
            if not result.status:
                return
            _fetch(mirror, lock)
            if _tip(mirror) == base:
                if not (refusal := refusal_in(result)):
                    raise explain(result)
                if "cannot lock ref" not in refusal:  # or another push is under way
                    raise Refused("notes_refused", f"The repository refused {NOTES}: {refusal}.")
    raise Conflict("notes_busy", f"{NOTES} kept moving, or stayed locked, while this was pushed.")


def _tip(mirror: Mirror) -> str:
    return str(reference.target) if (reference := mirror.git.references.get(NOTES)) else ""


def _fetch(mirror: Mirror, lock: IO[str]) -> None:
    options = ["fetch", "--quiet", "--prune", "--no-tags", "--no-auto-gc", "--no-write-fetch-head"]
    with mirror.lock("fetch"):
        result = mirror.origin.run(options, [f"+{_ALL}:{_ALL}"], folder=mirror.folder, timeout=PUSH_TIMEOUT, lock=lock)
    if result.status:
        raise explain(result)
