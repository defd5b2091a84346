"""Keeps what was read about rights, for as long as the record shows that it cannot have changed.

Every change to a member, login, token, grant, rule, limit or secret is recorded in its own transaction, and by no run.
So the number of the last such record is a version of them all, and one value can be asked for in place of many rows.
"""

import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from django.db.models import OuterRef, Subquery

from audit.models import Head

LONGEST_SECONDS = 30  # for what changes with no record: a login that lapses, or a row that was edited by hand
_Value = TypeVar("_Value")


def rights_version() -> Subquery:
    """To be selected beside a tenant's row."""
    return Subquery(Head.objects.filter(pk=OuterRef("tenant_id")).values("last_outside_runs"))


class Remembered(Generic[_Value]):
    def __init__(self, read: Callable[[], _Value]) -> None:
        self._read = read
        self._version: Hashable = None
        self._until = 0.0

    def under(self, version: Hashable) -> _Value:
        """`version` must have been read just now. None matches nothing."""
        if version is None or version != self._version or time.monotonic() > self._until:
            self._version = None
            self._value = self._read()
            self._version, self._until = version, time.monotonic() + LONGEST_SECONDS
        return self._value
