from pathlib import Path
from typing import Annotated

import typer

from audit.verifier import Rejected
from countersign.cli.database import database, fail
from countersign.cli.verifying import Keys, parse_keys, read_note

app = typer.Typer(help="Check the audit record.", no_args_is_help=True)


@app.command()
def verify(
    tenant: Annotated[str, typer.Option(metavar="SLUG", help="Check this tenant's record in the database.")] = "",
    file: Annotated[
        Path | None, typer.Option(help="Or check an export, a bundle or a receipt, with no database.")
    ] = None,
    key: Keys = None,
    checkpoint: Annotated[Path | None, typer.Option(help="An earlier checkpoint that the export must extend.")] = None,
) -> None:
    """Exit 0 if the record is whole. Otherwise exit 1, naming the first bad record."""
    if bool(tenant) == bool(file) or (tenant and (key or checkpoint)):
        raise typer.BadParameter("Give either --tenant, or --file with --key.")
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
        typer.echo(f"The chain of {slug} is broken. {verdict.fault}")
        raise typer.Exit(1)
    typer.echo(f"The chain of {slug} is whole: {verdict.records} records.")


def _verify_file(path: Path, given: list[str] | None, earlier_path: Path | None) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from audit.verifier import files
    from audit.verifier.notes import Checkpoint, encode

    keys, console = parse_keys(given), Console(stderr=True)
    try:
        earlier = Checkpoint.open(read_note(earlier_path), keys) if earlier_path else None
    except Rejected as error:
        fail(f"{earlier_path}: {error}")
    try:
        with path.open("rb") as file, Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Verifying", total=path.stat().st_size or None)
            verified = files.verify(file, keys, earlier, lambda done: bar.update(task, completed=done))
    except OSError as error:
        fail(f"{path} cannot be read: {error.strerror}.")
    except Rejected as error:
        typer.echo(f"{path} does not hold. {error}")
        raise typer.Exit(1) from None
    signed, listing = verified.checkpoint, verified.extract[-1] if verified.extract else None
    erased = f", of which {verified.erased} are erased on the record" if verified.erased else ""
    if listing:
        facts = files.detail_of(listing)
        what = f"receipt of commit {facts['commit']}" if "commit" in facts else f"bundle of run {facts.get('run_id')}"
        typer.echo(f"The {what} holds: {verified.records} of the log's {signed.size} records{erased}.")
    else:
        typer.echo(f"The export is whole: {verified.records} records{erased}.")
    typer.echo(f"It is signed for {signed.origin}, with the root {encode(signed.root)}.")
    if earlier:
        typer.echo(f"It begins with the {earlier.size} records of the earlier checkpoint.")
