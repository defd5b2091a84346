"""What the remote commands share: a client, `--json`, errors as exit codes, and completion from the server."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from itertools import islice
from typing import Any

import click
from click.shell_completion import CompletionItem

from countersign.cli.remote import credentials
from countersign.cli.remote.escaping import one_line, visible
from countersign.cli.remote.exits import exit_for_error
from countersign.cli.remote.printing import note, out_json
from countersign.client import Client, ClientError, Unauthenticated

Command = Callable[..., None]
Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
limit_option = click.option("--limit", type=click.IntRange(1, 10**6), default=30, metavar="N", help="At most so many.")


def branch_name(text: str) -> str:
    """A script's unset variable must not come to mean the default branch."""
    if not text.strip():
        raise ValueError("It is empty. Name a branch, or leave the option out.")
    return text


def tell_of_retry(cause: str, seconds: float) -> None:
    if seconds > 1:
        note(f"{cause} Trying again in {seconds:.0f} s.", "yellow")


@contextmanager
def reporting(as_json: bool = False) -> Iterator[dict[str, str]]:
    """Yields what to put beside the error in JSON."""
    known: dict[str, str] = {}
    try:
        yield known
    except ClientError as error:
        wrong_token = isinstance(error, Unauthenticated) and bool(error.problem)
        mend = " Put it in COUNTERSIGN_TOKEN, or give it to: countersign login" * wrong_token
        note(error.detail + mend, "red")
        if "session_id" in known:
            note(f"A run may still be going. To see: countersign session follow {known['session_id']}")
        if as_json:
            out_json({**known, "error": {"code": error.code, "detail": error.detail}})
        raise SystemExit(exit_for_error(error)) from None


def connect(patience: float = 300) -> Client:
    return Client(*credentials.find(), patience=patience, on_retry=tell_of_retry)


def remote(command: Command) -> Command:
    """The command gets a client as its first argument, and `as_json`."""

    @wraps(command)
    def with_client(**arguments: Any) -> None:
        with reporting(arguments["as_json"]):
            command(connect(), **arguments)

    return json_option(with_client)


def completing(choices: Callable[[Client], Iterable[tuple[str, str]]]) -> Completer:
    """`choices` gives values with their descriptions. A server that fails or is slow offers none."""

    def complete(context: click.Context, parameter: click.Parameter, begun: str) -> list[CompletionItem]:
        from countersign.cli.remote.waiting import Waiter

        try:
            client = Client(*credentials.find(), patience=0)
            found = Waiter(timeout=3).wait_for(lambda: list(islice(choices(client), 200)))
        except ClientError:
            return []
        # Bash puts a value on the command line unquoted, and zsh would take an empty description for a missing line.
        usable = [each for each in found if each[0].startswith(begun) and re.fullmatch(r"[\w./-]+", each[0])]
        return [CompletionItem(value, help=visible(one_line(about, 60)) or None) for value, about in usable]

    return complete


complete_repo = completing(lambda client: ((each.name, each.default_branch) for each in client.repositories()))
complete_session = completing(lambda client: ((each.id, each.title) for each in client.sessions()))
