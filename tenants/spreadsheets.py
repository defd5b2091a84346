"""CSV that a spreadsheet opens without running or rewriting any of its text."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

_FORMULA = "[-=+@\uff0d\uff1d\uff0b\uff20]"
_MISREAD = re.compile(rf"[\t\r\n']|\s*{_FORMULA}|(?:[-\d\s.,:/%$()]+(?:e[-+]?\d+)?|true|false)\Z", re.IGNORECASE)
# Where lists are parted by semicolons, Excel starts a cell after one, even inside these quotes.
_INNER_FORMULA = re.compile(rf'(?<=[;\t\r\n])(?="*{_FORMULA})')


def as_text(text: str | None) -> str:
    """An apostrophe goes before what would be taken for a formula, a number or a date."""
    text = _INNER_FORMULA.sub("'", text or "")
    return f"'{text}" if _MISREAD.match(text) else text


def lines(rows: Iterable[Iterable[Any]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def header(*names: str) -> str:
    return "\ufeff" + lines([names])  # without the mark, Excel reads UTF-8 in the machine's own code page
