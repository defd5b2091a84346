"""The `countersign` command. Django is loaded only by the subcommands that need it."""

import typer

from countersign.cli import audit, backups, cluster, commits, database, doctor, keys, tenants, up, watch

app = typer.Typer(
    help="A self-hosted platform for coding agents.", no_args_is_help=True, pretty_exceptions_enable=False
)
app.command()(up.up)
for command in (cluster.web, cluster.worker, cluster.scheduler, database.migrate):
    app.command()(command)
app.command()(doctor.doctor)
app.command()(backups.backup)
app.command()(backups.restore)
app.add_typer(tenants.tenant, name="tenant")
app.add_typer(tenants.user, name="user")
app.add_typer(keys.app, name="key")
app.command()(commits.verify_commit)
audit.app.command()(watch.watch)
app.add_typer(audit.app, name="audit")
