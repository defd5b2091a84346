"""Statements that run on every step of every agent, compiled once.

The ORM takes ten times longer to compile a small query than the database takes to answer it. Only the SQL is
kept: rows are read afresh, and narrowed to the current tenant like any other query.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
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


def _cursor() -> CursorWrapper:
    """One for as long as the thread keeps its connection, since making one costs as much as a small query."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    if database.connection is None or database.queries_logged:
        return cast(CursorWrapper, database.cursor())
    if (kept := vars(database).get("_prepared")) is None:
        kept = database._prepared = database.cursor()
    return cast(CursorWrapper, kept)


@receiver(connection_created)
def _forget_cursor(connection: Any, **_: Any) -> None:
    vars(connection).pop("_prepared", None)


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


def _stored(field: Any, row: TenantRow, database: Any, *, is_new: bool) -> Any:
    if type(field) in _PLAIN_FIELDS:
        return getattr(row, field.attname)
    return field.get_db_prep_save(field.pre_save(row, True) if is_new else getattr(row, field.attname), database)


@cache
def _insert(model: type[TenantRow], count: int) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    rows = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES {rows}', fields


def insert(rows: Sequence[TenantRow]) -> None:
    """Rows of one model. Numbered keys are not read back."""
    for row in rows:
        keep_in_scope(row)
    cursor = _cursor()
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        sql, fields = _insert(type(rows[0]), len(some))
        cursor.execute(sql, [_stored(field, row, cursor.db, is_new=True) for row in some for field in fields])


def update(row: TenantRow, names: Collection[str]) -> None:
    keep_in_scope(row)
    fields = [field for field in row._meta.concrete_fields if field.attname in names]
    columns = ", ".join(f'"{field.column}" = %s' for field in fields)
    cursor = _cursor()
    values = [_stored(field, row, cursor.db, is_new=False) for field in fields]
    cursor.execute(f'UPDATE "{row._meta.db_table}" SET {columns} WHERE "id" = %s', [*values, row.pk])
