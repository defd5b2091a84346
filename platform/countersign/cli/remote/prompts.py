"""Reads what a run is started with: its prompt, its files and its timeout."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import click

from countersign.cli.remote.exits import BadInput
from countersign.cli.remote.printing import note

LONGEST_PROMPT = 200_000
MOST_FILES = 10
_TOO_LONG = f"A prompt may have {LONGEST_PROMPT:,} characters. Send a log or a long text with --attach."
_UNITS = {"h": 3600, "m": 60, "s": 1}


def duration(text: str) -> float:
    parts = re.findall(r"([0-9]{1,9}(?:\.[0-9]+)?)([hms]|$)", text)
    seconds = sum(float(number) * _UNITS[unit or "s"] for number, unit in parts)
    if "".join(map("".join, parts)) != text or not seconds or (len(parts) > 1 and not parts[-1][1]):
        raise ValueError("Give seconds, or a time such as 90s, 20m or 1h30m.")
    return float(seconds)


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    try:
        if path != "-":
            with Path(path).open("rb") as file:
                yield file
        elif sys.stdin is None:
            raise BadInput("Standard input is closed.")
        else:
            yield sys.stdin.buffer
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: str) -> str:
    """Nothing is replaced, since a run would be paid for on a prompt that nobody wrote."""
    with _opened(path) as file:
        data = file.read(most := 4 * LONGEST_PROMPT + 5)
    if len(data) == most:
        raise BadInput(_TOO_LONG)
    with suppress(UnicodeError):
        if "\0" not in (text := data.decode(json.detect_encoding(data))):
            return text
    raise BadInput(f"{'Standard input' if path == '-' else path} is not Unicode text. Save it as UTF-8.")


def read_prompt(given: str | None, path: str | None, attached: Sequence[str] = ()) -> str:
    if given is not None and path:
        raise click.UsageError("Give the prompt as an argument or with --prompt-file, not both.")
    if given is None and not path and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError("Give a prompt: as an argument, with --prompt-file, or on standard input.")
    source = path or ("-" if given in (None, "-") else "")
    if [source, *attached].count("-") > 1:
        raise click.UsageError("Standard input can be read only once. Give the prompt as an argument.")
    if source:
        given = read_text(source)
    if not (given and given.strip()):
        raise BadInput("The prompt is empty. Say what the agent is to do.")
    if len(given) > LONGEST_PROMPT:
        raise BadInput(_TOO_LONG)
    return given.strip()


def read_attachments(paths: Sequence[str]) -> list[tuple[str, bytes]]:
    if not paths:
        return []
    if len(paths) > MOST_FILES:
        raise click.UsageError(f"A prompt may have {MOST_FILES} attachments. Join some of them.")
    from countersign.cli.remote.logs import fit

    files = []
    for path in paths:
        name = "stdin.txt" if path == "-" else Path(path).name[-200:]
        with _opened(path) as file:
            content, left_out = fit("Standard input" if path == "-" else path, file)
        if left_out:
            note(f"{name} is too long, so {left_out:,} bytes of its middle are left out.", "yellow")
        files.append((name, content))
    return files
