"""What the two readers share. They run apart, and hand back a bounded table whatever the database holds."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypedDict

from tenants.problems import Invalid

MOST_ROWS = 200
LONGEST_CELL = 8000  # characters. Less is shown, but a secret must be found before it is cut.
LARGEST_TABLE = 200_000
OWN_TABLE = "tenants_sealingkey"  # any database of Countersign's has it: this server's, another's, or a copy


class Cell(NamedTuple):
    kind: Literal["text", "bytes", "bare"]  # bytes are in hex, and a number or a keyword is bare
    start: str
    length: int


NULL = Cell("bare", "NULL", 4)


class Table(TypedDict):
    columns: list[str]
    rows: list[Sequence[Cell]]
    more: bool


def text_cell(text: str) -> Cell:
    return Cell("text", text[:LONGEST_CELL], len(text))


def bare_cell(text: str) -> Cell:
    return Cell("bare", text[:LONGEST_CELL], len(text))


def first_rows(rows: Iterable[Sequence[Cell]]) -> Table:
    """With no columns yet, since those are known only once a row has come."""
    table, size = Table(columns=[], rows=[], more=False), 0
    for row in rows:
        if len(table["rows"]) == MOST_ROWS or size > LARGEST_TABLE:
            table["more"] = True
            break
        table["rows"].append(row)
        size += sum(len(cell.start) + 3 for cell in row)
    return table


def own_database() -> Invalid:
    return Invalid("own_database", "That is a database of Countersign itself, which no agent may read.")


def too_slow(seconds: int) -> Invalid:
    return Invalid("timeout", f"The statement was cancelled after {seconds} s. Ask for less, or use an index.")


def refused(cause: str) -> Invalid:
    """The database's own words, which may quote its data."""
    return Invalid("sql_error", cause[:LONGEST_CELL])
