import sys
from pathlib import Path

import click

from audit.verifier import Rejected
from countersign.cli.database import database, fail, storable
from countersign.cli.verifying import FILE, keys_option, parse_keys, read_note
from countersign.cli.watch import watch

audit = click.Group("audit", [watch], help="Check the audit record.")


@audit.command()
@click.option("--tenant", type=storable, default="", metavar="SLUG", help="Check this tenant's record in the database.")
@click.option("--file", type=FILE, help="Or check an export, a bundle or a receipt, with no database.")
@keys_option
@click.option("--checkpoint", type=FILE, help="An earlier checkpoint that the export must extend.")
def verify(tenant: str, file: Path | None, key: tuple[str, ...], checkpoint: Path | None) -> None:
    """Exit 0 if the record is whole. Otherwise exit 1, naming the first bad record."""
    if bool(tenant) == bool(file) or (tenant and (key or checkpoint)):
        raise click.UsageError("Give either --tenant, or --file with --key.")
    if file:
        _verify_file(file, key, checkpoint)
    else:
        _verify_stored(tenant)


def _verify_stored(slug: str) -> None:
    with database(needs_key=False):
        from tenants.models import Tenant
        from tenants.proving import verifying
        from tenants.scoping import tenant_scope

        found = Tenant.objects.filter(slug=slug).first()
        if found is None:
            fail(f"There is no tenant {slug}. Check the slug, and COUNTERSIGN_DATA_DIR.")
        with tenant_scope(found.id):
            verdict = verifying.verify()
    if verdict.fault:
        click.echo(f"The chain of {slug} is broken. {verdict.fault}")
        raise SystemExit(1)
    click.echo(f"The chain of {slug} is whole: {verdict.records} records.")


def _verify_file(path: Path, given: tuple[str, ...], earlier_path: Path | None) -> None:
    from audit.verifier import files
    from audit.verifier.notes import Checkpoint, encode

    keys = parse_keys(given)
    try:
        earlier = Checkpoint.open(read_note(earlier_path), keys) if earlier_path else None
    except Rejected as error:
        fail(f"{earlier_path}: {error}")
    try:
        size = path.stat().st_size
        hidden = not (size and sys.stderr.isatty())
        with (
            path.open("rb") as file,
            click.progressbar(length=size, label="Verifying", file=sys.stderr, hidden=hidden) as bar,
        ):
            verified = files.verify(file, keys, earlier, lambda done: bar.update(done - bar.pos))
            bar.update(size - bar.pos)
    except OSError as error:
        fail(f"{path} cannot be read: {error.strerror}.")
    except Rejected as error:
        click.echo(f"{path} does not hold. {error}")
        raise SystemExit(1) from None
    signed, listing = verified.checkpoint, verified.extract[-1] if verified.extract else None
    erased = f", of which {verified.erased} are erased on the record" if verified.erased else ""
    if listing:
        facts = files.detail_of(listing)
        what = f"receipt of commit {facts['commit']}" if "commit" in facts else f"bundle of run {facts.get('run_id')}"
        click.echo(f"The {what} holds: {verified.records} of the log's {signed.size} records{erased}.")
    else:
        click.echo(f"The export is whole: {verified.records} records{erased}.")
    click.echo(f"It is signed for {signed.origin}, with the root {encode(signed.root)}.")
    if earlier:
        click.echo(f"It begins with the {earlier.size} records of the earlier checkpoint.")
