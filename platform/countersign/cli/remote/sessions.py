from itertools import islice
from typing import Literal

import click

from countersign.cli.remote import prompts
from countersign.cli.remote.calling import complete_session, limit_option, remote
from countersign.cli.remote.endings import see_through
from countersign.cli.remote.exits import Exit, Interruption, exit_for_run
from countersign.cli.remote.printing import note, out, out_json, out_table
from countersign.cli.remote.waiting import Waiter
from countersign.client import Client, Conflict, Session

session = click.Group("session", help="List, follow, steer and stop sessions, and answer their questions.")
_session_id = click.argument("id", metavar="SESSION", shell_complete=complete_session)


def _row(each: Session) -> tuple[str, ...]:
    status = each.last_run.status if each.last_run else "new"
    return each.id, status, each.repo_name, each.branch, f"{each.updated_at.astimezone():%Y-%m-%d %H:%M}", each.title


@session.command("list")
@click.option("--search", metavar="WORDS", help="Only those whose title or conversation has them.")
@click.option("--everyone", is_flag=True, help="Not only yours. For admins and auditors, and recorded.")
@limit_option
@remote
def list_sessions(client: Client, search: str | None, everyone: bool, limit: int, as_json: bool) -> None:
    """List your sessions, the last prompted first."""
    found = list(islice(client.sessions(search=search, everyone=everyone), limit))
    if as_json:
        out_json([each.raw for each in found])
        return
    empty = 'No session was found. To start one: countersign run "PROMPT" --repo NAME'
    out_table(("SESSION", "LAST RUN", "REPO", "BRANCH", "UPDATED", "TITLE"), list(map(_row, found)), empty)


@session.command()
@_session_id
@remote
def follow(client: Client, id: str, as_json: bool) -> None:
    """Show its latest run from the start to the end, and exit as `run` does.

    Typing steers it, and Ctrl-C leaves it going. With --json, each stored event is a line.
    """
    if (run := client.session(id).last_run) is None:
        raise Conflict(
            f'That session has had no run. To start one: countersign run "PROMPT" --session {id}', 409, "no_run"
        )
    if as_json:
        for event in client.follow_run(run):
            if event.seq and not out_json(event.raw):
                raise SystemExit(Exit.PIPE_CLOSED)
        raise SystemExit(exit_for_run(client.run(run.id)))
    waiter = Waiter()
    try:
        with waiter.catching_signals():
            raise SystemExit(see_through(client, waiter, run, after=0, stops=False, as_json=False))
    except Interruption as interruption:
        note(f"The run goes on. To stop it: countersign session stop {id}")
        raise SystemExit(interruption.exit) from None


@session.command()
@_session_id
@click.argument("message")
@click.option(
    "--when",
    type=click.Choice(["next_step", "now", "after_run"]),
    default="next_step",
    help="`now` aborts what the agent is doing.",
)
@remote
def steer(client: Client, id: str, message: str, when: Literal["next_step", "now", "after_run"], as_json: bool) -> None:
    """Redirect the run that is going. A MESSAGE of - is read from standard input."""
    text, found = prompts.read_prompt(message, None), client.session(id)
    if found.status == "idle" or not found.last_run:
        raise Conflict(f'No run is going. To start one: countersign run "PROMPT" --session {id}', 409, "run_ended")
    sent = client.steer(id, text, when=when, run_id=found.last_run.id)
    out_json(sent.raw) if as_json else out("The steer is queued.")


@session.command()
@_session_id
@remote
def stop(client: Client, id: str, as_json: bool) -> None:
    """Stop the run that is going. Its staged work is kept."""
    run_id = client.stop(id)
    out_json({"run_id": run_id}) if as_json else out("The run is stopping." if run_id else "No run was going.")


@session.command()
@_session_id
@click.argument("text")
@remote
def answer(client: Client, id: str, text: str, as_json: bool) -> None:
    """Answer the question that the agent waits on."""
    asked = [event for event in client.events(id) if event.type in ("question_asked", "question_closed")]
    if not asked or asked[-1].type == "question_closed":
        raise Conflict(
            f"No question waits. To redirect the run: countersign session steer {id} TEXT", 409, "no_question"
        )
    client.answer(id, question_id := asked[-1].data["question_id"], text)
    out_json({"question_id": question_id}) if as_json else out("The agent has your answer.")
