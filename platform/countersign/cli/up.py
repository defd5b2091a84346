import sys
from pathlib import Path

import click

from audit import rule_set
from countersign.cli.cluster import host_option, listen, port_option
from countersign.cli.database import database, only_server
from countersign.cli.tenants import new_password


@click.command()
@host_option
@port_option
@click.option(
    "--repo", type=click.Path(path_type=Path, exists=True, file_okay=False), help="Connect this git checkout."
)
@click.option("--sample", is_flag=True, help="Add a sample repository and a tour.")
def up(host: str, port: int, repo: Path | None, sample: bool) -> None:
    """Migrate, then serve the workbench, the API and the workers until SIGTERM."""
    rule_set.load_meanwhile()
    with database(), only_server():
        from django.conf import settings

        from countersign.roles import Process
        from sandbox.commands import sandbox_fault

        listener, url = listen(host, port)
        lines = [
            f"Countersign is running at {settings.PUBLIC_URL or url}",
            *_set_up(repo, sample=sample),
            f"Data: {settings.DATA_DIR}",
        ]
        if fault := sandbox_fault():
            lines.append(f"Commands will be refused: {fault}")
        Process(listener, works=True, schedules=True).serve(lambda: click.echo("\n  ".join(lines)))


def _set_up(repo: Path | None, *, sample: bool) -> list[str]:
    """Returns how to log in."""
    from countersign import starter
    from tenants.models import Tenant

    if not (sample or repo):
        first = "Create the first tenant and its login with: countersign tenant create SLUG --owner USERNAME"
        return [] if Tenant.objects.exists() else [first]
    checkout = starter.find_checkout(repo) if repo else None
    owner = starter.owner_of("sample" if sample else "local")
    if sample:
        starter.add_sample(owner)
    if checkout:
        starter.add_checkout(owner, checkout)
    name = owner.username
    if owner.user.has_usable_password():
        return [
            f"Username: {name}",
            f"Password: as before. For a new one, run: {sys.argv[0]} user password {name}",
        ]
    return [f"Username: {name}", f"Password: {new_password(name)}"]
