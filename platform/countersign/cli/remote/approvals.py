from itertools import islice
from typing import Literal

import click

from countersign.cli.remote.calling import completing, limit_option, remote
from countersign.cli.remote.escaping import one_line
from countersign.cli.remote.narrating import describe_call
from countersign.cli.remote.printing import out, out_json, out_table
from countersign.client import Approval, Client

approval = click.Group("approval", help="See the tool calls that wait for you, and approve or deny them.")
_complete = completing(lambda client: ((each.id, f"{each.tool} in {each.repo_name}") for each in client.approvals()))
_approval_id = click.argument("id", metavar="APPROVAL", shell_complete=_complete)
_comment = click.option("--comment", default="", metavar="TEXT", help="The agent is told it.")


def _show(found: Approval, as_json: bool) -> None:
    if as_json:
        out_json(found.raw)
        return
    out(one_line(f"{found.tool}, for {found.member_name} in {found.repo_name}: {found.status}", 500), "bold")
    for line in describe_call(found.raw):
        out(*line)


@approval.command("list")
@limit_option
@remote
def list_approvals(client: Client, limit: int, as_json: bool) -> None:
    """List the calls that wait for you, oldest first."""
    found = list(islice(client.approvals(), limit))
    if as_json:
        out_json([each.raw for each in found])
        return
    rows = [(each.id, each.tool, each.repo_name, each.member_name, each.reason) for each in found]
    out_table(("APPROVAL", "TOOL", "REPO", "FOR", "REASON"), rows, "No call waits for you.")


@approval.command()
@_approval_id
@remote
def show(client: Client, id: str, as_json: bool) -> None:
    """Show the exact call."""
    _show(client.approval(id), as_json)


@approval.command()
@_approval_id
@click.option(
    "--scope",
    type=click.Choice(["once", "session", "rule"]),
    default="once",
    help="Also allow the like in that session or, for admins, as a rule.",
)
@_comment
@remote
def approve(client: Client, id: str, scope: Literal["once", "session", "rule"], comment: str, as_json: bool) -> None:
    """Let the call be made."""
    _show(client.approve(id, scope=scope, comment=comment), as_json)


@approval.command()
@_approval_id
@_comment
@remote
def deny(client: Client, id: str, comment: str, as_json: bool) -> None:
    """Refuse the call. The run goes on without it."""
    _show(client.deny(id, comment=comment), as_json)
