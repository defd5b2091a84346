"""Finds the table in a CSV file: its delimiter, its header and its rows."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from agents.billing.gateway.columns import ROLE_OF, plain
from tenants.problems import Invalid, TooLarge

ENCODINGS = {"utf-8": "utf-8-sig", "utf-16": "utf-16", "gbk": "gb18030", "windows-1252": "cp1252"}
MOST_ROWS, MOST_COLUMNS = 200_000, 200
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_CHOOSE = "Choose the encoding that it was saved in: utf-16 for Excel's Unicode text, gbk, windows-1252 or utf-8."

Line = tuple[int, list[str]]  # a row's number, as a spreadsheet shows it, and its cells


@dataclass(frozen=True)
class Table:
    headers: list[str]
    lines: list[Line]  # each as long as the header, and none blank

    def fault(self, code: str, row: int, place: int, cause: str, **extra: Any) -> Invalid:
        column = self.headers[place][:100] or str(place + 1)
        return Invalid(code, f"Row {row}, column {column}: {cause}", row=row, column=column, **extra)


def read_table(data: bytes, encoding: str) -> Table:
    text = _text(data, encoding)
    named = _NAMED_DELIMITER.match(text)
    if named:
        text = text[named.end() :].lstrip("\r\n")
    starts = [(line, each) for each in (named[1] if named else _DELIMITERS) for line in _first_lines(text, each)]
    if not starts:
        raise Invalid("file_empty", "The file has no header row. Export the usage again, as CSV.")
    (first, headers), delimiter = max(starts, key=lambda start: _likeness_to_header(start[0][1]))
    if len(headers) > MOST_COLUMNS:
        raise TooLarge("too_many_columns", f"A file may have {MOST_COLUMNS} columns. Remove some.", limit=MOST_COLUMNS)
    lines = []
    for row, cells in _lines(text, delimiter, strict=True):
        if row <= first or cells == headers:
            continue
        if any(cells[len(headers) :]):
            cause = f"It has {len(cells)} cells and the header {len(headers)}. Quote any cell that holds {delimiter!r}."
            raise Invalid("bad_row", f"Row {row}: {cause}", row=row)
        lines.append((row, cells + [""] * (len(headers) - len(cells))))
    return Table(headers, lines)


def _text(data: bytes, encoding: str) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Invalid("not_csv", "This is a workbook or a ZIP archive. Save it as CSV, or unpack it.")
    try:
        text = data.decode(ENCODINGS[encoding])
    except UnicodeDecodeError as error:
        row = data.count(b"\n", 0, error.start) + 1
        raise Invalid("wrong_encoding", f"Row {row} is not {encoding}. {_CHOOSE}", row=row) from None
    if "\0" in text:
        raise Invalid("wrong_encoding", f"The file is not text in {encoding}. {_CHOOSE}")
    return text


def _likeness_to_header(cells: list[str]) -> tuple[int, int]:
    """A title may stand above the header, and the header may have no name that we know."""
    cells = cells[: MOST_COLUMNS + 1]
    return len({ROLE_OF.get(plain(cell[:100])) for cell in cells} - {None}), sum(c[:1].isalpha() for c in cells)


def _first_lines(text: str, delimiter: str) -> list[Line]:
    return list(islice(_lines(text[:100_000], delimiter, strict=False), _HEADER_WITHIN))


def _lines(text: str, delimiter: str, *, strict: bool) -> Iterator[Line]:
    row = 0
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for row, cells in enumerate(reader, 1):
            if row > MOST_ROWS:
                raise TooLarge("too_many_rows", f"A file may have {MOST_ROWS:,} rows. Split it.", limit=MOST_ROWS)
            if any(cells := [cell.strip() for cell in cells]):
                yield row, cells
    except csv.Error as error:
        raise Invalid("bad_row", f"Row {row + 1} is not CSV: {error}. Check its quotes.", row=row + 1) from None
