"""What the commands that verify have in common. None of them loads Django or a setting."""

from pathlib import Path

import click

from audit.verifier import Rejected
from audit.verifier.notes import Key
from countersign.cli.database import fail

FILE = click.Path(path_type=Path, readable=False)
keys_option = click.option(
    "--key", multiple=True, metavar="VERIFIER_KEY", help="From GET /api/audit/key. Repeat it for rotated keys."
)
LONGEST_NOTE = 2**20


def parse_keys(given: tuple[str, ...]) -> list[Key]:
    """A value may hold several, one a line, as `--key "$(cat keys.txt)"` gives them."""
    if not (texts := [text for value in given for text in value.removeprefix("\ufeff").split()]):
        raise click.BadParameter("Give the log's verifier key.", param_hint="--key")
    try:
        return [Key.parse(text) for text in texts]
    except Rejected as error:
        fail(f"--key: {error}")


def read_note(path: Path) -> str:
    """An editor or a shell may have changed its line ends, or dropped the last."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            return f"{file.read(LONGEST_NOTE).strip()}\n"
    except (OSError, UnicodeError) as error:
        fail(f"{path} cannot be read as a checkpoint in UTF-8: {error}.")
