"""Reads an SQLite file. It runs apart, since SQLite works in its caller's process and memory."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from agents.sql.rows import (
    LONGEST_CELL,
    NULL,
    OWN_TABLE,
    Cell,
    Table,
    bare_cell,
    first_rows,
    own_database,
    refused,
    text_cell,
    too_slow,
)
from tenants.problems import Invalid

_DESCRIBING = frozenset(
    (
        *("table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list"),
        "data_version",  # which full-text search asks for
    )
)
_NEVER_CALLED = frozenset(("load_extension", "fts3_tokenizer"))


def query(path: str, sql: str, parameters: list[str], seconds: int) -> Table:
    deadline = time.monotonic() + seconds
    with closing(_open(path, seconds)) as connection:
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            cursor = connection.execute(sql, parameters)
            table = first_rows([*map(_cell, row)] for row in cursor)
        except (sqlite3.Error, ValueError) as error:
            raise too_slow(seconds) if time.monotonic() > deadline else refused(str(error)) from None
        table["columns"] = [column[0][:100] for column in cursor.description or ()]
        return table


def _open(path: str, seconds: int) -> sqlite3.Connection:
    try:
        connection = sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", seconds, isolation_level=None, uri=True)
        # A sort that spilled to the disk would be bound by nothing.
        # The schema stays trusted, since it can call only what a query can. Some versions would refuse JSON in it.
        connection.executescript("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY")
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [OWN_TABLE]).fetchone():
            raise own_database()
    except sqlite3.Error as error:
        raise Invalid("database_unreachable", f"The file cannot be read as an SQLite database: {error}.") from None
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # VACUUM INTO attaches too
    connection.set_authorizer(_authorize)
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


def _authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
    """SQLite itself refuses to write. These are the other ways out of the file."""
    denied = (
        action == sqlite3.SQLITE_ATTACH
        or (action == sqlite3.SQLITE_PRAGMA and str(first).lower() not in _DESCRIBING)
        or (action == sqlite3.SQLITE_FUNCTION and str(second).lower() in _NEVER_CALLED)
    )
    return sqlite3.SQLITE_DENY if denied else sqlite3.SQLITE_OK


def _cell(value: str | bytes | float | None) -> Cell:
    if isinstance(value, bytes):
        return Cell("bytes", value[: LONGEST_CELL // 2].hex(), len(value))
    if isinstance(value, str):
        return text_cell(value)
    return NULL if value is None else bare_cell(repr(value))
