"""A table as the model reads it. Text is quoted, so that no value can pass for NULL, a number or a further row."""

import json

from agents.engine.weights import weigh_text
from agents.sql.rows import Cell, Table
from audit.redaction import Redactor

SHOWN_BYTES = 100


def show(table: Table, redactor: Redactor, room: int, longest: int) -> tuple[str, int]:
    """The text, and how many rows are in it: all that fit in `room` tokens, and at least one.

    A text is cut at `longest` characters.
    """
    lines = [" | ".join(table["columns"])]
    room -= weigh_text(lines[0])
    for row in table["rows"]:
        line = " | ".join(_spell(cell, redactor, longest) for cell in row)
        if (room := room - weigh_text(line) - 2) < 0 and len(lines) > 1:
            break
        lines.append(line)
    return "\n".join(lines), len(lines) - 1


def _spell(cell: Cell, redactor: Redactor, longest: int) -> str:
    """It is masked before it is cut or escaped, after which a secret would not be known."""
    if cell.kind == "bytes":
        data = bytes.fromhex(cell.start)
        shown = "[redacted]" if redactor.find(data) else f"\\x{data[:SHOWN_BYTES].hex()}"
        return shown + f"… ({cell.length:,} bytes)" * (cell.length > SHOWN_BYTES)
    mask = redactor.for_model if len(cell.start) > SHOWN_BYTES else redactor.known  # the whole is searched later
    text = "\0".join(map(mask, cell.start.split("\0")))
    cut = len(text) > longest or cell.length > len(cell.start)
    shown = text[:longest] if cell.kind == "bare" else json.dumps(text[:longest], ensure_ascii=False)
    return shown + f"… ({cell.length:,} characters)" * cut
