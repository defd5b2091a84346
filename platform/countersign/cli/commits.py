from pathlib import Path
from typing import Annotated

import typer

from audit.verifier import Rejected
from countersign.cli.database import fail
from countersign.cli.verifying import Keys, parse_keys


def verify_commit(
    revision: Annotated[str, typer.Argument(metavar="SHA", help="A commit, or a range such as main..HEAD.")],
    key: Keys = None,
    receipt: Annotated[Path | None, typer.Option(help="A downloaded receipt, in place of the commit's note.")] = None,
    allow_merges: Annotated[
        bool, typer.Option(help="In a range, pass a merge that holds only what git itself would merge.")
    ] = False,
) -> None:
    """Inside a clone, exit 0 if each commit is signed and its receipt holds. It needs no server."""
    from audit.verifier.clones import Clone

    if allow_merges and ".." not in revision:
        raise typer.BadParameter(
            "It needs a range, or what was merged would go unchecked.", param_hint="--allow-merges"
        )
    keys, clone, failed = parse_keys(key), Clone(Path.cwd()), 0
    try:
        commits, given = clone.commits(revision), receipt.read_bytes() if receipt else None
    except (Rejected, OSError) as error:
        fail(str(error))
    for commit in commits:
        try:
            typer.echo(f"{commit} holds. {clone.verify(commit, keys, given, allow_merges=allow_merges)}")
        except Rejected as error:
            typer.echo(f"{commit} does not hold. {error}")
            failed += 1
    if len(commits) != 1:
        typer.echo(f"{len(commits) - failed} of {len(commits)} commits hold.")
    raise typer.Exit(bool(failed))
