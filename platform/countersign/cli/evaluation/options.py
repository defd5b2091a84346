"""What the commands of `countersign eval` share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from countersign.cli.remote.exits import Exit
from countersign.cli.remote.printing import note
from countersign.cli.remote.prompts import duration
from tenants.problems import Problem

FILE = click.Path(path_type=Path, exists=True, dir_okay=False)
FOLDER = click.Path(path_type=Path, exists=True, file_okay=False)
hosts_option = click.option(
    "--allow-host", "hosts", multiple=True, metavar="HOST", help="A host that setups may reach. May be repeated."
)
jobs_option = click.option("--jobs", type=click.IntRange(1, 64), default=4, metavar="N", help="Tasks at once.")
test_timeout_option = click.option(
    "--test-timeout", type=duration, default="30m", metavar="TIME", help="For one run of a task's tests."
)


def show_end_of_log(problem: Problem) -> None:
    if log := problem.extra.get("log", "").strip():
        note("\n".join(log.split("\n")[-15:]), "dim")


@contextmanager
def explaining() -> Iterator[None]:
    from countersign.evaluation.workshop import DiskFull

    try:
        yield
    except DiskFull as full:
        note(f"{full} What was under way is not counted. Make room, and run the same command to go on.", "red")
        raise SystemExit(Exit.FAILED) from None
    except Problem as problem:
        show_end_of_log(problem)
        note(problem.detail, "red")
        raise SystemExit(Exit.USAGE) from None
    except OSError as error:
        note(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.", "red")
        raise SystemExit(Exit.USAGE) from None
