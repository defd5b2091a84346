import click

from countersign.cli.remote.calling import remote
from countersign.cli.remote.printing import out_json, out_table
from countersign.client import Client

repo = click.Group("repo", help="List the repositories that you may use.")


@repo.command("list")
@remote
def list_repositories(client: Client, as_json: bool) -> None:
    """List each with your level on it, and its commands."""
    found = list(client.repositories())
    if as_json:
        out_json([each.raw for each in found])
        return
    rows = [(each.name, each.status, each.default_branch, each.level, ", ".join(each.commands)) for each in found]
    out_table(
        ("NAME", "STATUS", "BRANCH", "LEVEL", "COMMANDS"), rows, "You have no repository. Ask an admin for a grant."
    )
