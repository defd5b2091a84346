"""SQLite has a writer sleep and try again, so a busy run can keep a request waiting for seconds.

Here writers first wait in line, where a request may pass a job. SQLite's own lock still keeps processes apart.
Connections are lent as PostgreSQL's are, since a new one parses the whole schema and holds a megabyte.
"""

import sqlite3
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from weakref import WeakSet

from django.db.backends.sqlite3 import base

from countersign.sqlite import spares
from countersign.sqlite.line import Line
from tenants.queue import at_work

JOBS_YIELD_SECONDS = 1.0
PATIENCE_SECONDS = 10  # then it waits as SQLite has it
_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
_LONGEST_REMEMBERED = 8000
_line = Line()


@lru_cache(maxsize=512)
def _with_question_marks(query: str) -> str:
    return str(base.FORMAT_QMARK_REGEX.sub("?", query).replace("%%", "%"))


class _Cursor(base.SQLiteCursorWrapper):
    def execute(self, query: str, params: Any = None) -> Any:
        if isinstance(params, (list, tuple)) and len(query) <= _LONGEST_REMEMBERED:
            return sqlite3.Cursor.execute(self, _with_question_marks(query), params)
        return super().execute(query, params)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._has_turn = False
        self._cursors = WeakSet[_Cursor]()
        self.execute_wrappers.append(self._in_turn)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        self._file = conn_params["database"]
        return spares.take(self._file) or super().get_new_connection(conn_params)

    def create_cursor(self, name: str | None = None) -> _Cursor:
        self._cursors.add(cursor := self.connection.cursor(factory=_Cursor))
        return cursor  # type: ignore[no-any-return]

    def _in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self._has_turn or self.connection.in_transaction or not sql.startswith(_WRITES):
            return execute(sql, *rest)
        self._has_turn = _line.enter(time.monotonic() + JOBS_YIELD_SECONDS * at_work.get(), PATIENCE_SECONDS)
        try:
            return execute(sql, *rest)
        finally:
            if not self.connection.in_transaction:
                self._leave()

    def _leave(self) -> None:
        if self._has_turn:
            self._has_turn = False
            _line.leave()

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]  # if it fails, a rollback follows
        self._leave()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._leave()

    def _close(self) -> None:
        try:
            if self.in_atomic_block or self.errors_occurred or not self._lend_on():
                super()._close()  # type: ignore[misc]
        finally:
            self._leave()

    def _lend_on(self) -> bool:
        while self._cursors:  # one that is half read would hold the next user to an old state of the database
            self._cursors.pop().close()
        return not self.connection.in_transaction and spares.keep(self._file, self.connection)
