import json
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from countersign.cli.evaluation.options import (
    FOLDER,
    explaining,
    hosts_option,
    jobs_option,
    show_end_of_log,
    test_timeout_option,
)
from countersign.cli.remote.escaping import one_line
from countersign.cli.remote.exits import Exit
from countersign.cli.remote.printing import counted, note
from tenants.problems import Invalid, Problem

if TYPE_CHECKING:
    from countersign.evaluation.mining import Candidate
    from countersign.evaluation.workshop import Workshop


@click.command()
@click.argument("clone", type=FOLDER)
@click.option(
    "--output", "path", type=click.Path(path_type=Path, dir_okay=False), required=True, help="Add to this file."
)
@click.option("--test", required=True, metavar="SCRIPT", help="Runs the tests. Their files are appended.")
@click.option("--setup", default="", metavar="SCRIPT", help="Installs what the tests need.")
@click.option("--lock-file", "lock_files", multiple=True, metavar="PATTERN", help="Files that the setup is given.")
@click.option(
    "--test-arguments",
    "arguments",
    type=click.Choice(["files", "django", "none"]),
    default="files",
    help="What is appended.",
)
@click.option("--repo", metavar="OWNER/NAME", help="By default the clone's folder, with __ read as a slash.")
@click.option("--from", "revision", default="HEAD", metavar="COMMIT", help="Go back from here.")
@click.option("--count", type=click.IntRange(1), default=20, metavar="N", help="Tasks wanted of this repository.")
@click.option("--max-commits", type=click.IntRange(1), default=200, metavar="N", help="Try at most so many.")
@click.option("--max-lines", type=click.IntRange(1), default=500, metavar="N", help="Pass over larger commits.")
@hosts_option
@jobs_option
@test_timeout_option
def make(clone: Path, path: Path, repo: str | None, count: int, jobs: int, **given: Any) -> None:
    """Make tasks from the commits of CLONE whose tests fail before them and pass after."""
    from pydantic import ValidationError

    from countersign.evaluation.mining import candidates
    from countersign.evaluation.running import threads
    from countersign.evaluation.tasks import Environment, Task, explain, read_tasks
    from countersign.evaluation.workshop import temporary_workshop

    with explaining():
        clone = clone.resolve()
        repo = repo or clone.name.removesuffix(".git").replace("__", "/", 1)
        try:
            environment = Environment(**{name: given[name] for name in Environment.model_fields})
            Task(instance_id="task", repo=repo, base_commit="0" * 40, problem_statement="")
        except ValidationError as error:
            raise Invalid("invalid_option", f"An option cannot be used. {explain(error)}") from None
        have = {task.instance_id for task in read_tasks(path, {}) if task.repo == repo} if path.exists() else set()
        if path.exists() and path.read_bytes().lstrip().startswith(b"["):
            raise Invalid("invalid_task", f"{path} is a JSON array, and tasks are added as lines. Name another file.")
        found = candidates(clone, repo, given["revision"], environment, given["max_lines"])
        new = (each for each in islice(found, given["max_commits"]) if each.instance_id not in have)
        with temporary_workshop(given["hosts"], given["test_timeout"]) as workshop, threads(jobs, workshop) as pool:
            for row in islice(_made(new, clone, workshop, pool, jobs), max(count - len(have), 0)):
                _add(path, row)
                have.add(row["instance_id"])
    note(f"{path} has {counted(len(have), 'task')} of {repo}.")
    if not have:
        note("A commit makes one if it changes tests and code. Check --test, or raise --max-commits or --max-lines.")
        raise SystemExit(Exit.FAILED)


def _made(
    commits: Iterator["Candidate"], clone: Path, workshop: "Workshop", pool: Executor, jobs: int
) -> Iterator[dict[str, Any]]:
    """In the order of the history, however long each takes."""
    from countersign.evaluation.mining import try_out

    trying, explained = deque[tuple["Candidate", Future[dict[str, Any]]]](), set[str]()
    while True:
        trying += ((each, pool.submit(try_out, each, clone, workshop)) for each in islice(commits, jobs - len(trying)))
        if not trying:
            return
        commit, trial = trying.popleft()
        about = f"{commit.commit[:12]} {one_line(commit.problem_statement, 60)}"
        try:
            row = trial.result()
        except Problem as problem:
            note(f"skipped {about}\n        {problem.detail}", "dim")
            if problem.code not in explained:
                explained.add(problem.code)
                show_end_of_log(problem)
        else:
            note(f"made    {about}", "green")
            yield row


def _add(path: Path, row: dict[str, Any]) -> None:
    from countersign import durable

    data = path.read_bytes() if path.exists() else b""
    earlier = data.decode(json.detect_encoding(data)).rstrip().encode()
    with durable.writing(path) as file:
        file.write(b"\n".join(filter(None, (earlier, json.dumps(row).encode()))) + b"\n")
