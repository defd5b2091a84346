"""The one way by which these commands write, so that all of it is escaped."""

import os
import sys
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TextIO

from countersign.cli.remote.escaping import as_json, for_a_log, one_line, visible
from countersign.cli.remote.exits import Exit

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


def _write(stream: TextIO, text: str) -> bool:
    """Returns whether anyone still reads it. A run is seen through either way, and its exit code stays its own."""
    try:
        print(text, end="", file=stream, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or what is buffered would fail again at the exit
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            note(f"Standard output cannot be written: {error.strerror}.", "red")
            raise SystemExit(Exit.USAGE) from None
        return False
    return True


def out(text: str, style: Style = "") -> None:
    """What the command was asked for."""
    if sys.stdout:
        _write(sys.stdout, render(Line(text, style), sys.stdout))


def note(text: str, style: Style = "") -> None:
    """Progress, advice and errors."""
    if sys.stderr:
        _write(sys.stderr, render(Line(text, style), sys.stderr))


def out_json(value: Any) -> bool:
    return _write(sys.stdout, f"{as_json(value)}\n")


def out_table(heads: Sequence[str], rows: Sequence[Sequence[object]], empty: str) -> None:
    if not rows:
        note(empty)
        return
    from wcwidth import ljust, width

    cells = [heads, *([visible(one_line(str(cell), 70)) for cell in row] for row in rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        out("  ".join(map(ljust, row, widths)).rstrip(), "dim" if row is heads else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
