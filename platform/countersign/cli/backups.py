from pathlib import Path

import click

from countersign.cli.database import django_loaded, fail, only_server


@click.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--without-key", is_flag=True, help="Leave out the data folder's secret key.")
def backup(file: Path, without_key: bool) -> None:
    """Write the whole database to FILE. Safe while it is running."""
    with django_loaded(may_create=False):
        from django.conf import settings

        from countersign import environment, keyfile
        from countersign.backups.taking import take
        from tenants.vault import fingerprint

        keys = keyfile.read(settings.DATA_DIR) if environment.key_is_in_folder() and not without_key else []
        try:
            header, rows = take(file, keys)
        except OSError as error:
            fail(f"{file} could not be written: {error.strerror}.")
    click.echo(f"Wrote {rows:,} rows to {file}, as of {header.taken_at}.")
    if apart := sorted(set(header.sealed_with) - set(map(fingerprint, keys))):
        click.echo(
            f"It does not hold the secret key (fingerprint {', '.join(apart)}). Keep that too: a restore needs it."
        )
    if keys:
        click.echo("It holds the data folder's secret key, so whoever has the file can read the stored credentials.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.option("--forget-lost-key", is_flag=True, help="Go on without its secret key. Credentials are then unreadable.")
@click.option("--keep-broken-chains", is_flag=True, help="Go on even if an audit chain does not verify.")
def restore(file: Path, forget_lost_key: bool, keep_broken_chains: bool) -> None:
    """Load FILE into an empty database that nothing is using."""
    with django_loaded(), only_server():
        from countersign.backups import restoring

        try:
            done = restoring.restore(file, forget_lost_key=forget_lost_key, keep_broken_chains=keep_broken_chains)
        except OSError as error:
            fail(f"Nothing was restored: {error}.")
    click.echo(f"Restored {done.tenants} tenant(s) as of {done.taken_at}.")
    click.echo("\n".join(done.broken_chains) or "Every audit chain is whole.")
    if done.jobs:
        click.echo(f"{done.jobs} unfinished job(s) will go on once a worker starts.")
    if done.unreadable:
        click.echo(f"{done.unreadable} credential(s) are under a key that was lost, and must be entered again.")
