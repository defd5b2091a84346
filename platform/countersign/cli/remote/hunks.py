"""Shows a change's hunks, and chooses among them. A decision names ids, so what arrives later is never part of it."""

import sys
from collections.abc import Iterator, Sequence

import click

from countersign.cli.remote.exits import BadInput
from countersign.cli.remote.printing import Style, is_terminal, out
from countersign.client import Change, ChangedFile, Conflict, Hunk

_LINES: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan"}
_FLAGS = {"ci": "It is part of CI, which runs with its own rights.", "instructions": "It instructs agents."}


def show_file(file: ChangedFile) -> None:
    moved = f" from {file.old_path}" if file.old_path else ""
    out("")
    out(f"{file.path} ({file.status}{moved})".replace("\n", "\\n"), "bold")
    for flag in file.flags:
        out(f"Look closely. {_FLAGS.get(flag, flag)}", "yellow")


def show_hunk(hunk: Hunk, *, lines: bool = True) -> None:
    facts = (hunk.decision, f"+{hunk.added} -{hunk.removed}", hunk.summary, "holds a conflict" * hunk.conflict)
    out(f"hunk {hunk.id}  {', '.join(filter(None, facts))}".replace("\n", "\\n"), "yellow")
    if lines and hunk.patch:
        for line in hunk.patch.removesuffix("\n").split("\n"):
            out(line, _LINES.get(line[:1], ""))


def choose(change: Change, named: Sequence[str], everything: bool, verb: str, *, ask: bool) -> list[str]:
    if named and everything:
        raise click.UsageError("Name hunks or give --all, not both.")
    if named:
        if gone := [id for id in named if id not in {hunk.id for hunk in change.hunks}]:
            again = f"It may have been edited since. Look again: countersign change show {change.id}"
            raise Conflict(f"The change has no hunk {gone[0]}, so nothing was decided. {again}", 409, "hunk_gone")
        return list(dict.fromkeys(named))
    if everything:
        return [hunk.id for hunk in change.hunks if hunk.decision == "pending"]
    if not (ask and is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        raise BadInput(f"Name the hunks to {verb}, or give --all. To see them: countersign change show {change.id}")
    return list(_ask_of_each(change, verb))


def _ask_of_each(change: Change, verb: str) -> Iterator[str]:
    for file in change.files:
        for hunk in (each for each in file.hunks if each.decision == "pending"):
            show_file(file)
            show_hunk(hunk)
            reply = click.prompt(f"{verb.title()} it? Yes, no or quit", type=click.Choice("ynq", case_sensitive=False))
            if reply == "q":
                return
            if reply == "y":
                yield hunk.id
