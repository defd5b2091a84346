import json
import os
from collections.abc import Sequence
from contextlib import ExitStack
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from countersign.cli.database import django_loaded
from countersign.cli.evaluation.options import FILE, FOLDER, explaining, hosts_option, jobs_option, test_timeout_option
from countersign.cli.evaluation.progress import Progress
from countersign.cli.evaluation.reporting import MOST_LISTED, json_option, show_report
from countersign.cli.remote.exits import Exit
from countersign.cli.remote.printing import note
from countersign.cli.remote.prompts import duration
from tenants.problems import Invalid

if TYPE_CHECKING:
    from countersign.evaluation.attempting import Contestant
    from countersign.evaluation.purse import Purse
    from countersign.evaluation.results import Results
    from countersign.evaluation.tasks import Task
    from countersign.evaluation.workshop import Workshop

KEY = "MODEL_KEY"
_WITHOUT_A_MODEL = ("gold", "empty")
_PRICES = ("input", "output", "cache_read", "cache_write")


def money(text: str) -> Decimal:
    try:
        if 0 <= (amount := Decimal(text)) < 10**9:
            return amount
    except InvalidOperation:
        pass
    raise ValueError("Give US dollars as a number, such as 2.50.")


def prices(text: str) -> dict[str, str]:
    if not 2 <= len(parts := text.split(",")) <= len(_PRICES):
        raise ValueError("Give INPUT,OUTPUT or INPUT,OUTPUT,CACHE_READ,CACHE_WRITE, such as 3,15.")
    return {name: str(money(part)) for name, part in zip(_PRICES, parts, strict=False)}


@click.command()
@click.argument("path", metavar="TASKS", type=FILE)
@click.option("--clones", type=FOLDER, required=True, help="Holds a clone of each repository, as OWNER__NAME.")
@click.option("--results", type=click.Path(path_type=Path, file_okay=False), required=True, help="Made, or resumed.")
@click.option(
    "--agent",
    "agents",
    type=click.Choice(["countersign", "pi", *_WITHOUT_A_MODEL]),
    multiple=True,
    default=["countersign"],
    help="May be repeated. gold is the true patch.",
)
@click.option("--model", metavar="ID", help=f"As its endpoint names it. The key is read from {KEY}.")
@click.option("--model-name", "name", metavar="NAME", help="The model's name in the report.")
@click.option("--preset", metavar="NAME", help="Supplies the API and the URL.")
@click.option("--base-url", metavar="URL")
@click.option("--api", metavar="API", help="openai-chat, openai-responses or anthropic. By default the first.")
@click.option("--prices", type=prices, metavar="IN,OUT", help="USD a million tokens. Cache prices may follow.")
@click.option("--context-window", type=click.IntRange(1), metavar="N")
@click.option("--max-output-tokens", type=click.IntRange(1), default=8192, metavar="N", help="For one reply.")
@click.option("--effort", "reasoning_effort", metavar="EFFORT", help="none, low, medium, high or max.")
@click.option("--quirks", type=json.loads, metavar="JSON", help="As in a model's settings.")
@click.option("--budget", type=money, metavar="USD", help="For all that is run in this folder, which remembers it.")
@click.option(
    "--max-steps", "steps", type=click.IntRange(1, 10**6), default=100, metavar="N", help="Model calls in one attempt."
)
@click.option("--timeout", type=duration, default="30m", metavar="TIME", help="For one attempt.")
@click.option("--shell", is_flag=True, help="Allow Countersign's agent the shell tool.")
@click.option("--pi-prefix", "pi", type=FOLDER, help="The prefix under which npm installed Pi.")
@click.option("--environments", type=FILE, help="JSON that gives each repository its setup and its test command.")
@click.option("--only", multiple=True, metavar="PATTERN", help="Take the tasks whose id matches. May be repeated.")
@hosts_option
@jobs_option
@test_timeout_option
@json_option
def run(path: Path, clones: Path, results: Path, agents: Sequence[str], as_json: bool, **given: Any) -> None:
    """Have agents attempt TASKS, and grade their patches. Run it again to resume."""
    from countersign.evaluation.attempting import Given
    from countersign.evaluation.results import Entrant, Results
    from countersign.evaluation.running import Evaluation
    from countersign.evaluation.trees import find_clone
    from countersign.evaluation.workshop import check_out_of_sight, lasting_workshop

    real = [agent for agent in dict.fromkeys(agents) if agent not in _WITHOUT_A_MODEL]
    if real and not (given["model"] and (given["preset"] or given["base_url"])):
        raise click.UsageError("Name the model with --model, and its endpoint with --preset or --base-url.")
    if "pi" in real and not given["pi"]:
        raise click.UsageError("Say with --pi-prefix where Pi is installed.")
    with explaining(), ExitStack() as stack:
        listed, kept = _read(path, given["environments"]), Results(results)
        tasks = _chosen(path, listed, given["only"])
        found = {task.repo: find_clone(clones, task.repo) for task in tasks}
        check_out_of_sight([path, results, *found.values()], [given["pi"]] if given["pi"] else [])
        stack.enter_context(kept.writing())
        workshop = stack.enter_context(lasting_workshop(kept.folder, given["hosts"], given["test_timeout"]))
        purse = kept.purse(given["budget"])
        if given["budget"] is None and purse.budget is not None:
            note(f"The budget is still ${purse.budget:,f}. Change it with --budget, or delete {results}/budget.json.")
        contestants: list[Contestant] = [Given(Entrant(agent=each)) for each in _WITHOUT_A_MODEL if each in agents]
        contestants += _line_up(real, given, purse, workshop, stack) if real else []
        evaluation = Evaluation(kept, workshop, contestants)
        if given["budget"] is not None:
            kept.save_budget(given["budget"])
        progress = Progress(len(tasks) * len(contestants), evaluation.remaining(tasks), purse)
        try:
            evaluation.run(tasks, found, given["jobs"], progress.tell)
        except KeyboardInterrupt:
            note("Interrupted. Run the same command to go on.", "yellow")
            raise
        show_report(results, as_json=as_json)
        note(f"Predictions: {results / 'agents/*/predictions.jsonl'}")
        _note_removed(path, listed, kept)
    if evaluation.halted == "budget":
        note("What is left of the budget cannot cover a call's worst case. Raise --budget to go on.", "yellow")
        raise SystemExit(Exit.LIMIT)
    if progress.errors:
        note("Some attempts ended in an error, and are not counted. Run it again to repeat them.", "yellow")
        raise SystemExit(Exit.FAILED)
    if evaluation.all_broken(tasks):
        note(f"Every task is broken, so nothing was measured. Their logs are in {results / 'tasks'}.", "yellow")
        raise SystemExit(Exit.FAILED)


def _read(path: Path, environments: Path | None) -> list["Task"]:
    from countersign.evaluation.tasks import read_environments, read_tasks

    given = read_environments(environments) if environments else {}
    tasks = read_tasks(path, given)
    if environments and tasks and not any(task.environment_in(given) for task in tasks):
        advice = f"Name a repository as the tasks do, such as {tasks[0].repo}, with or without @VERSION."
        raise Invalid("invalid_environment", f"{environments} matches no task of {path}. {advice}")
    return tasks


def _note_removed(path: Path, listed: Sequence["Task"], kept: "Results") -> None:
    if gone := sorted(kept.checks().keys() - {task.instance_id for task in listed}):
        named = ", ".join(gone[:MOST_LISTED]) + f" and {len(gone) - MOST_LISTED:,} more" * (len(gone) > MOST_LISTED)
        advice = f"To drop one, delete tasks/ID and agents/*/tasks/ID in {kept.folder}."
        note(f"The report still holds what {path} does not: {named}. {advice}", "yellow")


def _chosen(path: Path, tasks: Sequence["Task"], only: Sequence[str]) -> list["Task"]:
    from fnmatch import fnmatchcase

    for pattern in (only := only or ["*"]):
        if not any(fnmatchcase(task.instance_id, pattern) for task in tasks):
            raise Invalid("no_tasks", f"{path} has no task{f' whose id matches {pattern}' * (pattern != '*')}.")
    return [task for task in tasks if any(fnmatchcase(task.instance_id, pattern) for pattern in only)]


def _line_up(
    agents: Sequence[str], given: dict[str, Any], purse: "Purse", workshop: "Workshop", stack: ExitStack
) -> list["Contestant"]:
    from countersign.evaluation import installation

    installation.configure(workshop.work / "server", given["steps"])
    with django_loaded():
        from countersign.evaluation.lineup import Terms, lined_up

    names = ("model", "name", "preset", "base_url", "prices", "context_window", "max_output_tokens", "quirks")
    model = {name: given[name] for name in (*names, "reasoning_effort")} | {"api_key": os.environ.get(KEY, "").strip()}
    model["api"] = given["api"] or ("" if given["preset"] else "openai-chat")
    terms = Terms(model, given["steps"], given["timeout"], given["shell"], given["pi"])
    return stack.enter_context(lined_up(agents, terms, purse, workshop))
