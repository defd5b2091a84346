"""Writes many rows from plain values. The ORM takes ten times as long over each as the database does."""

from collections.abc import Collection, Mapping, Sequence
from operator import itemgetter
from typing import Any

from django.db import connection

from tenants.scoping import TenantRow, own_tenant

_ROWS_AT_ONCE = 500


def insert(
    model: type[TenantRow], rows: Sequence[Mapping[str, Any]], *, unique: Collection[str] = (), replace: bool = False
) -> list[int]:
    """Into the current tenant. Returns the ids of the rows written, in order.

    Each row has the same columns, with values as the driver takes them: no default or conversion is applied.
    A row that is there already, by its `unique` columns, is left alone unless `replace`.
    """
    if not rows:
        return []
    names, tenant_id, ids = list(rows[0]), own_tenant(), list[int]()
    columns, values_of = ", ".join(f'"{name}"' for name in names), itemgetter(*names)
    updates = ", ".join(f'"{name}" = excluded."{name}"' for name in names if name not in unique)
    conflict = f"ON CONFLICT ({', '.join(unique)}) DO {f'UPDATE SET {updates}' if replace else 'NOTHING'}" * bool(
        unique
    )
    with connection.cursor() as cursor:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            marks = ", ".join([f"(%s{', %s' * len(names)})"] * len(some))
            cursor.execute(
                f'INSERT INTO "{model._meta.db_table}" (tenant_id, {columns}) VALUES {marks} {conflict} RETURNING id',
                [value for row in some for value in (tenant_id, *values_of(row))],
            )
            ids += sorted(id for (id,) in cursor.fetchall())  # SQLite numbers rows in order, but may return any first
    return ids
