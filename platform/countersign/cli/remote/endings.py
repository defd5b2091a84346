"""Follows a run to its end, and says how that was."""

from contextlib import suppress
from typing import Any

from countersign.cli.remote.attending import Attendant
from countersign.cli.remote.exits import Exit, exit_for_run
from countersign.cli.remote.narrating import quoted
from countersign.cli.remote.printing import counted, note, out, out_json
from countersign.cli.remote.waiting import Waiter
from countersign.client import Change, Client, ClientError, Run


def with_links(client: Client, run: Run) -> dict[str, Any]:
    return {
        **run.raw,
        "review_url": client.review_url(run.change_id),
        "session_url": client.session_url(run.session_id),
    }


def see_through(client: Client, waiter: Waiter, run: Run, *, after: int, stops: bool, as_json: bool) -> Exit:
    attendant = Attendant(client, waiter, run)
    run, narrator = attendant.attend(after=after, stops=stops), attendant.narrator
    change: Change | None = None
    with suppress(ClientError):  # the run's outcome stands without it
        change = waiter.wait_for(lambda: client.change(run.change_id), lambda: None)
    paths = change and [file.path for file in change.files if any(each.decision != "rejected" for each in file.hunks)]
    answer = narrator.answer if run.status == "succeeded" else ""
    if answer and not as_json:
        out(answer.replace("\r\n", "\n"))
    elif narrator.untold:
        note(*quoted(narrator.untold))
    _summarise(run)
    if change and paths:
        hunks = [each for each in change.hunks if each.decision != "rejected"]
        lines = f"+{sum(each.added for each in hunks):,} -{sum(each.removed for each in hunks):,}"
        note(f"Staged: {counted(len(paths), 'file')}, {lines}. To see them here: countersign change show {change.id}")
    elif change:
        note("Nothing is staged.")
    note(f"Review: {client.review_url(run.change_id)}", "bold" if paths else "")
    if narrator.planned:
        note(f'To build the plan: countersign run "Go ahead." --session {run.session_id} --build')
    if narrator.waiting_steers and run.status != "stopped":
        note(f"A steer that was waiting has begun another run: countersign session follow {run.session_id}", "yellow")
    if as_json:
        out_json({**with_links(client, run), "answer": answer, "changed_files": paths})
    return waiter.interruption.exit if waiter.interruption and run.status == "stopped" else exit_for_run(run)


def _summarise(run: Run) -> None:
    seconds = ((run.ended_at or run.created_at) - run.created_at).total_seconds()
    took = f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
    usage, cost = run.usage, "" if run.cost is None else f", ${run.cost:.{2 if run.cost >= 1 else 4}f}"
    tokens = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens + usage.output_tokens
    outcome = (
        f"The run {'was stopped' if run.status == 'stopped' else run.status} after {took} ({tokens:,} tokens{cost})."
    )
    note(outcome, "green" if run.status == "succeeded" else "red" if run.status == "failed" else "yellow")
    if run.error:
        note(f"{run.error.detail} ({run.error.code})", "red")
