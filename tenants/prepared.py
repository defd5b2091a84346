"""Statements that run on every step of every agent, compiled once.

The ORM takes ten times longer to compile a small query than the database takes to answer it. Only the SQL is
kept: rows are read afresh, and narrowed to the current tenant like any other query.
"""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from functools import cache, cached_property, lru_cache
from inspect import signature
from typing import Any, Generic, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.signals import connection_created
from django.db.backends.utils import CursorWrapper
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]
from django.db.models.sql import DeleteQuery, UpdateQuery
from django.dispatch import receiver

from tenants.scoping import TenantRow, across_tenants, keep_in_scope, own_tenant, tenant_scope

_Row = TypeVar("_Row")
_ROWS_AT_ONCE = 16
_FIRST_MARK = -987_654_321
_PLAIN_FIELDS = {
    *(models.CharField, models.TextField, models.BooleanField, models.ForeignKey),
    *(models.IntegerField, models.BigIntegerField, models.PositiveIntegerField, models.PositiveBigIntegerField),
}


class _Kept(threading.local):
    cursor: CursorWrapper | None = None


_kept = _Kept()


def _cursor() -> CursorWrapper:
    """One for as long as the thread keeps its connection, since making one costs as much as a small query."""
    if (kept := _kept.cursor) and kept.db.connection is not None and not kept.db.force_debug_cursor:
        return kept
    cursor = connections[DEFAULT_DB_ALIAS].cursor()
    _kept.cursor = None if cursor.db.queries_logged else cursor
    return cursor


@receiver(connection_created)
def _forget_cursor(**_: Any) -> None:
    _kept.cursor = None


class _Statement:
    """Decorates a function of ids and numbers. It is called once, with marks in place of its arguments.

    So it must not branch on them, nor read the clock or a setting. With `across`, it reaches any tenant's rows.
    """

    def __init__(self, build: Callable[..., Any], *, across: bool = False) -> None:
        self._build, self._across = build, across

    def _cursor_after(self, arguments: Sequence[str | int]) -> CursorWrapper:
        _, sql, slots = self._compiled
        values = (None if self._across else own_tenant(), *arguments)
        cursor = _cursor()
        cursor.execute(sql, [fixed if place is None else values[place] for place, fixed in slots])
        return cursor

    @cached_property
    def _compiled(self) -> tuple[Any, str, list[tuple[int | None, Any]]]:
        tenant, *marks = (str(_FIRST_MARK - n) for n in range(1 + len(signature(self._build).parameters)))
        with across_tenants() if self._across else tenant_scope(tenant):
            built = self._build(*marks)
        compiler = getattr(built, "query", built).get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        places = {mark: place for place, mark in enumerate((tenant, *marks))}
        return compiler, sql, [(places.get(str(value)), value) for value in parameters]


class Prepared(_Statement, Generic[_Row]):
    """Its function returns a queryset of objects or of `values_list` rows."""

    def __init__(self, build: Callable[..., "models.QuerySet[Any, _Row]"], *, across: bool = False) -> None:
        super().__init__(build, across=across)

    def __call__(self, *arguments: str | int) -> list[_Row]:
        rows = self._cursor_after(arguments).fetchall()
        return list(self._load(rows)) if rows else []

    def first(self, *arguments: str | int) -> _Row | None:
        return next(iter(self(*arguments)), None)

    @cached_property
    def _load(self) -> Callable[[Any], Iterator[_Row]]:
        return _loader(self._compiled[0])


class PreparedWrite(_Statement):
    """Its function returns `updating(…)` or `deleting(…)`. A call says how many rows it met."""

    def __call__(self, *arguments: str | int) -> int:
        return int(self._cursor_after(arguments).rowcount)


def counting(rows: "models.QuerySet[Any]") -> "models.QuerySet[Any, tuple[int]]":
    """One row, with their number."""
    return rows.order_by().values_list(models.Func(template="COUNT(*)", output_field=models.IntegerField()))


def updating(rows: "models.QuerySet[Any]", **values: Any) -> UpdateQuery:
    query = cast(UpdateQuery, rows.query.chain(UpdateQuery))
    query.add_update_values(values)
    return query


def deleting(rows: "models.QuerySet[Any]") -> DeleteQuery:
    """Nothing cascades."""
    return cast(DeleteQuery, rows.query.chain(DeleteQuery))


def _loader(compiler: Any) -> Callable[[Any], Iterator[Any]]:
    """Turns the driver's rows into what the queryset would have given."""
    converters = compiler.get_converters([column for column, _, _ in compiler.select])
    if not compiler.query.default_cols:
        return lambda rows: map(tuple, compiler.apply_converters(rows, converters))
    model, own = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    names = [compiler.select[index][0].target.attname for index in own]
    joins = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)

    def load(rows: Any) -> Iterator[Any]:
        for row in compiler.apply_converters(rows, converters):
            found = model.from_db(DEFAULT_DB_ALIAS, names, [row[index] for index in own])
            for join in joins:
                join.populate(row, found)
            yield found

    return load


class _Columns:
    """Reads some fields of rows as the database stores them."""

    def __init__(self, fields: Sequence[Any]) -> None:
        self.names = [f'"{field.column}"' for field in fields]
        self._attributes = [field.attname for field in fields]
        self._converted = [(place, field) for place, field in enumerate(fields) if type(field) not in _PLAIN_FIELDS]

    def of(self, row: TenantRow, database: Any, *, is_new: bool) -> list[Any]:
        values = [*map(vars(row).__getitem__, self._attributes)]
        for place, field in self._converted:
            value = field.pre_save(row, True) if is_new else values[place]
            if type(value) is datetime:
                values[place] = database.ops.adapt_datetimefield_value(value)
            else:
                values[place] = field.get_db_prep_save(value, database)
        return values


@cache
def _insert(model: type[TenantRow], count: int) -> tuple[str, _Columns]:
    columns = _Columns([field for field in model._meta.concrete_fields if field is not model._meta.auto_field])
    rows = ", ".join([f"({', '.join(['%s'] * len(columns.names))})"] * count)
    return f'INSERT INTO "{model._meta.db_table}" ({", ".join(columns.names)}) VALUES {rows}', columns


def insert(rows: Sequence[TenantRow]) -> None:
    """Rows of one model. Numbered keys are not read back."""
    for row in rows:
        keep_in_scope(row)
    cursor = _cursor()
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some, values = rows[start : start + _ROWS_AT_ONCE], list[Any]()
        sql, columns = _insert(type(rows[0]), len(some))
        for row in some:
            values += columns.of(row, cursor.db, is_new=True)
        cursor.execute(sql, values)


@lru_cache(maxsize=256)
def _update(model: type[TenantRow], names: frozenset[str]) -> tuple[str, _Columns]:
    columns = _Columns([field for field in model._meta.concrete_fields if field.attname in names])
    settings = ", ".join(f"{name} = %s" for name in columns.names)
    return f'UPDATE "{model._meta.db_table}" SET {settings} WHERE "id" = %s', columns


def update(row: TenantRow, names: Collection[str]) -> None:
    keep_in_scope(row)
    (sql, columns), cursor = _update(type(row), frozenset(names)), _cursor()
    cursor.execute(sql, [*columns.of(row, cursor.db, is_new=False), row.pk])
