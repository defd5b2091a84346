from pathlib import Path

import click

from audit.verifier import Rejected
from countersign.cli.database import fail
from countersign.cli.verifying import FILE, keys_option, parse_keys


@click.command()
@click.argument("revision", metavar="SHA")
@keys_option
@click.option("--receipt", type=FILE, help="A downloaded receipt, in place of the commit's note.")
@click.option(
    "--allow-merges/--no-allow-merges", help="In a range, pass a merge that holds only what git itself would merge."
)
def verify_commit(revision: str, key: tuple[str, ...], receipt: Path | None, allow_merges: bool) -> None:
    """Inside a clone, exit 0 if each commit is signed and its receipt holds. It needs no server.

    SHA is a commit, or a range such as main..HEAD.
    """
    from audit.verifier.clones import Clone

    if allow_merges and ".." not in revision:
        raise click.BadParameter(
            "It needs a range, or what was merged would go unchecked.", param_hint="--allow-merges"
        )
    keys, clone, failed = parse_keys(key), Clone(Path.cwd()), 0
    try:
        commits, given = clone.commits(revision), receipt.read_bytes() if receipt else None
    except (Rejected, OSError) as error:
        fail(str(error))
    for commit in commits:
        try:
            click.echo(f"{commit} holds. {clone.verify(commit, keys, given, allow_merges=allow_merges)}")
        except Rejected as error:
            click.echo(f"{commit} does not hold. {error}")
            failed += 1
    if len(commits) != 1:
        click.echo(f"{len(commits) - failed} of {len(commits)} commits hold.")
    raise SystemExit(1 if failed else 0)
