"""The one way by which these commands write, so that all of it is escaped."""

import os
import sys
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TextIO

from countersign.cli.remote.escaping import as_json, for_a_log, one_line, visible

Style = Literal["", "bold", "dim", "red", "green", "yellow", "cyan"]
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


class Line(NamedTuple):
    text: str
    style: Style = ""


def is_terminal(stream: TextIO | None) -> bool:
    """Some CI systems give a job a terminal, which nobody is at."""
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    return bool(stream and stream.isatty()) and not in_ci and os.environ.get("TERM") != "dumb"


def render(line: Line, stream: TextIO) -> str:
    encoding, terminal = stream.encoding or "utf-8", is_terminal(stream)
    text = (visible if terminal else for_a_log)(line.text).encode(encoding, "backslashreplace").decode(encoding)
    if line.style and terminal and not os.environ.get("NO_COLOR"):
        return f"\x1b[{_CODES[line.style]}m{text}\x1b[0m\n"
    return f"{text}\n"


def out(text: str, style: Style = "") -> None:
    """What the command was asked for."""
    print(render(Line(text, style), sys.stdout), end="", flush=True)


def note(text: str, style: Style = "") -> None:
    """Progress, advice and errors."""
    print(render(Line(text, style), sys.stderr), end="", file=sys.stderr, flush=True)


def out_json(value: Any) -> None:
    print(as_json(value), flush=True)


def out_table(heads: Sequence[str], rows: Sequence[Sequence[object]], empty: str) -> None:
    if not rows:
        note(empty)
        return
    cells = [heads, *([visible(one_line(str(cell), 70)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        out("  ".join(map(str.ljust, row, widths)).rstrip(), "dim" if row is heads else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
