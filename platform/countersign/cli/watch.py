import os
import time
from pathlib import Path
from typing import Annotated

import typer

from audit.verifier import Rejected
from countersign import durable
from countersign.cli.database import fail
from countersign.cli.verifying import Keys, parse_keys, read_note

UNREACHABLE = 3  # 2 is for a wrong command line


def watch(
    state: Annotated[Path, typer.Option(help="The file that keeps the last checkpoint. It is made if need be.")],
    url: Annotated[str, typer.Option(envvar="COUNTERSIGN_URL", help="The server.")],
    key: Keys = None,
    once: Annotated[bool, typer.Option("--once", help="Check once, as from cron.")] = False,
    every: Annotated[int, typer.Option(min=1, help="Seconds between checks.")] = 60,
    patience: Annotated[int, typer.Option(min=0, help="Seconds for which the server may give no answer.")] = 3600,
) -> None:
    """Follow a log from another machine, with COUNTERSIGN_TOKEN. Exit 1 on a rewrite, a cut or a fork, 3 on silence."""
    from countersign.watching import Silence, Watcher

    if not (token := os.environ.get("COUNTERSIGN_TOKEN", "").strip()):
        raise typer.BadParameter("Set COUNTERSIGN_TOKEN to a token with the scope audit.")
    watcher, heard = Watcher(url, token, parse_keys(key)), time.monotonic()
    kept = read_note(state) if state.exists() else None
    while True:
        try:
            note, news = watcher.follow(kept)
            if note != kept:
                _keep(state, kept := note)
            if news or once:
                typer.echo(news or "The log has not changed.")
            heard = time.monotonic()
        except Rejected as error:
            typer.echo(f"ALARM: {error} {state} is unchanged.", err=True)
            if watcher.offered not in (None, kept):
                _keep(evidence := state.with_name(f"{state.name}.conflict"), watcher.offered)
                typer.echo(f"What the server offered is in {evidence}. Keep both files as evidence.", err=True)
            raise typer.Exit(1) from None
        except Silence as error:
            typer.echo(f"The log could not be checked. {error}", err=True)
            if once or not error.may_pass or time.monotonic() - heard >= patience:
                raise typer.Exit(UNREACHABLE) from None
        if once:
            return
        time.sleep(every)


def _keep(path: Path, note: str | None) -> None:
    try:
        with durable.writing(path) as file:
            file.write((note or "").encode())
    except OSError as error:
        fail(f"{path} cannot be written: {error.strerror}.")
