from functools import partial
from typing import NamedTuple

import click

from countersign.cli.remote import prompts
from countersign.cli.remote.attending import can_type
from countersign.cli.remote.calling import branch_name, complete_repo, complete_session, connect, json_option, reporting
from countersign.cli.remote.endings import see_through, with_links
from countersign.cli.remote.exits import BadInput
from countersign.cli.remote.printing import note, out, out_json
from countersign.cli.remote.waiting import Waiter
from countersign.client import ApiError, Client, Session
from countersign.client.results import Mode

_FILE = click.Path(allow_dash=True, readable=False)
_EXITS = """\b
Exit codes:
  0  succeeded            4  token or rights lacking    8    goal not met
  1  failed               5  refused by the server      124  timeout
  2  wrong command line   6  stopped by someone else    130  Ctrl-C
  3  server unreachable   7  budget or limit reached    143  SIGTERM
"""


class _Where(NamedTuple):
    repo: str | None
    session_id: str | None
    branch: str | None
    model: str | None
    profile: str | None
    mode: Mode | None
    share: bool


@click.command(epilog=_EXITS)
@click.argument("prompt", required=False)
@click.option("--repo", metavar="NAME", shell_complete=complete_repo, help="The repository, for a new session.")
@click.option("--session", "session_id", metavar="ID", shell_complete=complete_session, help="Or continue this one.")
@click.option("--branch", type=branch_name, metavar="NAME", help="The branch to start from, in place of the default.")
@click.option("--prompt-file", type=_FILE, help="Read the prompt from this file, or with - from standard input.")
@click.option("--attach", type=_FILE, multiple=True, help="A log, a text, an image or a PDF, or -. May be repeated.")
@click.option("--focus", metavar="PATH", multiple=True, help="A path to concentrate on. May be repeated.")
@click.option("--model", metavar="NAME", help="A model or a route.")
@click.option("--profile", metavar="NAME", help="A profile, with its instructions and tools.")
@click.option("--plan/--build", default=None, help="Only read, and propose a plan. Or leave that mode.")
@click.option("--goal", metavar="TEXT", help="What must be true at the end. A second agent judges it.")
@click.option(
    "--check", metavar="COMMAND", multiple=True, help="A command of the repository that must pass. May be repeated."
)
@click.option("--rounds", type=click.IntRange(1, 10), metavar="N", help="Tries to meet the goal, in place of 3.")
@click.option("--timeout", type=prompts.duration, metavar="TIME", help="Stop the run after 90s, 20m or 1h30m.")
@click.option("--attended/--unattended", default=None, help="Whether questions wait for you.  [default: on a terminal]")
@click.option("--share", is_flag=True, help="Let other members open the session.")
@click.option("--detach", is_flag=True, help="Start the run, print its session's id, and do not wait.")
@json_option
def run(
    prompt: str | None,
    repo: str | None,
    session_id: str | None,
    branch: str | None,
    prompt_file: str | None,
    attach: tuple[str, ...],
    focus: tuple[str, ...],
    model: str | None,
    profile: str | None,
    plan: bool | None,
    goal: str | None,
    check: tuple[str, ...],
    rounds: int | None,
    timeout: float | None,
    attended: bool | None,
    share: bool,
    detach: bool,
    as_json: bool,
) -> None:
    """Give an agent a prompt, and wait for the change that it stages.

    Progress goes to standard error, and the agent's answer to standard output. On a terminal, typing steers the run.
    Ctrl-C stops it. The server is that of COUNTERSIGN_URL and COUNTERSIGN_TOKEN, or of `countersign login`.
    """
    where = _Where(
        repo, session_id, branch, model, profile, None if plan is None else "plan" if plan else "build", share
    )
    for wrong, message in (
        (not (repo or session_id), "Give --repo, or --session to continue one. To see them: countersign repo list"),
        (session_id and profile, "A session keeps its profile. Leave out --profile or --session."),
        (rounds and not (goal or check), "--rounds needs --goal or --check."),
        (detach and timeout, "Nothing would be there to keep the --timeout. Leave out that or --detach."),
    ):
        if wrong:
            raise click.UsageError(message)
    with reporting(as_json) as known:
        client = connect()
        text, files = prompts.read_prompt(prompt, prompt_file, attach), prompts.read_attachments(attach)
        with (waiter := Waiter(timeout)).catching_signals():
            session, attachments = waiter.wait_for(partial(_prepare, client, where, files))
            if waiter.interruption:
                raise waiter.interruption
            unattended = not (can_type() and not detach if attended is None else attended)
            terms = partial(client.start_run, goal=goal, checks=check, rounds=rounds, unattended=unattended)
            known["session_id"] = session.id
            try:  # once it is sent it is waited for, since only a run that is known can be stopped
                started = waiter.wait_for(
                    partial(terms, session, text, attachments=attachments, focus=focus), lambda: None
                )
            except ApiError as refusal:
                if refusal.status < 500:
                    known.clear()
                raise
            known["id"] = started.id
            note(f"Started on {session.repo_name}, branch {session.branch}: {client.session_url(session.id)}", "dim")
            if waiter.interruption or not detach:
                raise SystemExit(
                    see_through(client, waiter, started, after=session.last_seq, stops=True, as_json=as_json)
                )
        if as_json:
            out_json(with_links(client, started))
        else:
            out(session.id)


def _prepare(client: Client, where: _Where, files: list[tuple[str, bytes]]) -> tuple[Session, list[str]]:
    """The files go first, so that one which is refused leaves no empty session."""
    attachments = [client.attach(name, content) for name, content in files]
    for warning in filter(None, (each.warning for each in attachments)):
        note(warning, "yellow")
    if where.session_id:
        session = client.session(where.session_id)
        if where.repo not in (None, session.repo_name, session.repo_id) or where.branch not in (None, session.branch):
            raise BadInput(
                f"That session is on {session.repo_name}, branch {session.branch}. Leave out --repo and --branch."
            )
        if where.model or where.mode:
            session = client.update_session(session.id, model=where.model, mode=where.mode)
    else:
        session = client.open_session(
            where.repo or "", branch=where.branch, model=where.model, profile=where.profile, mode=where.mode
        )
    if where.share:
        session = client.update_session(session.id, shared=True)
    return session, [each.id for each in attachments]
