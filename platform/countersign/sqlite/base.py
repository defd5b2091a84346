"""SQLite has a writer sleep and try again, so a busy run can keep a request waiting for seconds.

Here writers first wait in line, where a request may pass a job. SQLite's own lock still keeps processes apart.
"""

import time
from collections.abc import Callable
from typing import Any

from django.db.backends.sqlite3 import base

from countersign.sqlite.line import Line
from tenants.queue import at_work

JOBS_YIELD_SECONDS = 1.0
PATIENCE_SECONDS = 10  # then it waits as SQLite has it
_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
_line = Line()


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._has_turn = False
        self.execute_wrappers.append(self._in_turn)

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
            super()._close()  # type: ignore[misc]
        finally:
            self._leave()
