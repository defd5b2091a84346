from collections import Counter
from itertools import islice

import click

from countersign.cli.remote import hunks
from countersign.cli.remote.calling import branch_name, completing, limit_option, remote
from countersign.cli.remote.exits import Exit
from countersign.cli.remote.printing import counted, note, out, out_json, out_table
from countersign.client import Change, Client
from countersign.client.results import Decision

change = click.Group("change", help="Review staged changes, check them and commit them.")
_complete = completing(lambda client: ((each.change_id, each.title) for each in client.waiting_changes()))
_change_id = click.argument("id", metavar="CHANGE", shell_complete=_complete)
_hunk_ids = click.argument("named", metavar="[HUNK]...", nargs=-1)
_all = click.option("--all", "everything", is_flag=True, help="Every hunk that is pending now, seen or not.")
_comment = click.option("--comment", default="", metavar="TEXT", help="The agent is told it at its next step.")


def _standing(found: Change) -> str:
    counts = Counter(hunk.decision for hunk in found.hunks)
    return f"{counts['accepted']} accepted, {counts['rejected']} rejected, {counts['pending']} pending"


@change.command("list")
@limit_option
@remote
def list_changes(client: Client, limit: int, as_json: bool) -> None:
    """List the changes that wait for you."""
    found = list(islice(client.waiting_changes(), limit))
    if as_json:
        out_json([each.raw for each in found])
        return
    rows = [(it.change_id, it.repo_name, it.branch, it.author_name, it.pending, it.accepted, it.title) for it in found]
    out_table(("CHANGE", "REPO", "BRANCH", "BY", "PENDING", "ACCEPTED", "TITLE"), rows, "No change waits for you.")


@change.command()
@_change_id
@click.option("--stat", is_flag=True, help="Leave out the lines.")
@remote
def show(client: Client, id: str, stat: bool, as_json: bool) -> None:
    """Show its files and hunks, each hunk with its id."""
    found = client.change(id)
    if as_json:
        out_json(found.raw)
        return
    out(
        f"By {found.author_name} for {found.branch}: {found.status}{f' as {found.commit}' if found.commit else ''}",
        "bold",
    )
    out(f"Hunks: {_standing(found)}. Version: {found.version}\nReview: {client.review_url(found.id)}")
    if found.hidden_files:
        out(f"It also changes {counted(found.hidden_files, 'file')} that you may not read.", "yellow")
    for file in found.files:
        hunks.show_file(file)
        for hunk in file.hunks:
            hunks.show_hunk(hunk, lines=not stat)


def _decide(client: Client, found: Change, chosen: list[str], decision: Decision, comment: str, as_json: bool) -> None:
    if chosen:
        found = client.decide(found.id, chosen, decision, comment=comment)
    if as_json:
        out_json(found.raw)
    else:
        out(f"{decision.title()} {counted(len(chosen), 'hunk')}. Now {_standing(found)}. Version: {found.version}")


@change.command()
@_change_id
@_hunk_ids
@_all
@_comment
@remote
def accept(client: Client, id: str, named: tuple[str, ...], everything: bool, comment: str, as_json: bool) -> None:
    """Accept the hunks that you name. With none, a terminal shows each pending one and asks."""
    found = client.change(id)
    _decide(
        client, found, hunks.choose(found, named, everything, "accept", ask=not as_json), "accepted", comment, as_json
    )


@change.command()
@_change_id
@_hunk_ids
@_all
@_comment
@remote
def reject(client: Client, id: str, named: tuple[str, ...], everything: bool, comment: str, as_json: bool) -> None:
    """Reject the hunks that you name. With none, a terminal shows each pending one and asks."""
    found = client.change(id)
    _decide(
        client, found, hunks.choose(found, named, everything, "reject", ask=not as_json), "rejected", comment, as_json
    )


@change.command()
@_change_id
@click.argument("command")
@click.option("--only-accepted", is_flag=True, help="On what a commit would hold, and not on all that is staged.")
@remote
def check(client: Client, id: str, command: str, only_accepted: bool, as_json: bool) -> None:
    """Run one of the repository's commands on it, in the sandbox. Exit 1 if that fails."""
    done = client.check(id, command, only_accepted=only_accepted)
    out_json(done.raw) if as_json else out(done.output.rstrip())
    note(f"{command} {done.status}.", "green" if done.status == "passed" else "red")
    raise SystemExit(Exit.SUCCEEDED if done.status == "passed" else Exit.FAILED)


@change.command()
@_change_id
@click.option("-m", "--message", metavar="TEXT", help="By default, one is drafted from the session and the files.")
@click.option("--branch", type=branch_name, metavar="NAME", help="In place of its own. Made if need be.")
@click.option("--version", metavar="VERSION", help="Refuse if other hunks are accepted now than at this version.")
@click.option("--pull-request", is_flag=True, help="Also open one. From the default branch, a new branch is made.")
@remote
def commit(
    client: Client,
    id: str,
    message: str | None,
    branch: str | None,
    version: str | None,
    pull_request: bool,
    as_json: bool,
) -> None:
    """Push the accepted hunks as one signed commit. Pending ones move on to the session's next change."""
    if message is None or version is None:
        plan = client.commit_plan(id)
        message, version = plan.message if message is None else message, plan.version if version is None else version
    done = client.commit(id, message, version, branch=branch, pull_request=pull_request)
    out_json(done.raw) if as_json else out(f"Committed {done.commit} to {done.branch}.")
    if (pull := done.pull_request) and pull.url and not as_json:
        out(f"Pull request: {pull.url}")
    if pull and pull.problem:
        state = "updated" if pull.url else "open"
        note(f"The commit stands, but the pull request is not {state}. {pull.problem.detail}", "yellow")
    if done.receipt.status != "pushed":
        cause = f" {done.receipt.problem.detail}" if done.receipt.problem else ""
        note(f"Its receipt is not at the origin.{cause} It is at {done.receipt.url}", "yellow")
