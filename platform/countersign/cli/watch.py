import os
import time
from pathlib import Path

import click

from audit.verifier import Rejected
from countersign import durable
from countersign.cli.database import fail
from countersign.cli.verifying import FILE, keys_option, parse_keys, read_note

UNREACHABLE = 3  # 2 is for a wrong command line


@click.command()
@click.option(
    "--state", type=FILE, required=True, help="The file that keeps the last checkpoint. It is made if need be."
)
@click.option("--url", envvar="COUNTERSIGN_URL", show_envvar=True, required=True, help="The server.")
@keys_option
@click.option("--once", is_flag=True, help="Check once, as from cron.")
@click.option("--every", type=click.IntRange(1), default=60, help="Seconds between checks.")
@click.option(
    "--patience", type=click.IntRange(0), default=3600, help="Seconds for which the server may give no answer."
)
def watch(state: Path, url: str, key: tuple[str, ...], once: bool, every: int, patience: int) -> None:
    """Follow a log from another machine, with COUNTERSIGN_TOKEN. Exit 1 on a rewrite, a cut or a fork, 3 on silence."""
    from countersign.watching import Silence, Watcher

    if not (token := os.environ.get("COUNTERSIGN_TOKEN", "").strip()):
        raise click.UsageError("Set COUNTERSIGN_TOKEN to a token with the scope audit.")
    watcher, heard = Watcher(url, token, parse_keys(key)), time.monotonic()
    kept = read_note(state) if state.exists() else None
    while True:
        try:
            note, news = watcher.follow(kept)
            if note != kept:
                _keep(state, kept := note)
            if news or once:
                click.echo(news or "The log has not changed.")
            heard = time.monotonic()
        except Rejected as error:
            click.echo(f"ALARM: {error} {state} is unchanged.", err=True)
            if watcher.offered not in (None, kept):
                _keep(evidence := state.with_name(f"{state.name}.conflict"), watcher.offered)
                click.echo(f"What the server offered is in {evidence}. Keep both files as evidence.", err=True)
            raise SystemExit(1) from None
        except Silence as error:
            click.echo(f"The log could not be checked. {error}", err=True)
            if once or not error.may_pass or time.monotonic() - heard >= patience:
                raise SystemExit(UNREACHABLE) from None
        if once:
            return
        time.sleep(every)


def _keep(path: Path, note: str | None) -> None:
    try:
        with durable.writing(path) as file:
            file.write((note or "").encode())
    except OSError as error:
        fail(f"{path} cannot be written: {error.strerror}.")
