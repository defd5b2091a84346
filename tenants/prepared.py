"""Statements that run on every step of every agent, compiled once.

The ORM takes ten times longer to compile a small query than the database takes to answer it. Only the SQL is
kept: rows are read afresh, and narrowed to the current tenant like any other query.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from inspect import signature
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, models
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]

from tenants.scoping import TenantRow, across_tenants, current_tenant, keep_in_scope, tenant_scope

_Row = TypeVar("_Row")
_ROWS_AT_ONCE = 16
_FIRST_MARK = -987_654_321


class Prepared(Generic[_Row]):
    """Decorates a function of ids and numbers that returns a queryset of objects or of `values_list` rows.

    The function is called once, with marks in place of its arguments, so it must not branch on them.
    With `across`, it finds any tenant's rows.
    """

    def __init__(self, build: Callable[..., "models.QuerySet[Any, _Row]"], *, across: bool = False) -> None:
        self._build, self._across = build, across

    def __call__(self, *arguments: str | int) -> list[_Row]:
        sql, slots, load = self._compiled
        values = (current_tenant(), *arguments)
        assert self._across or values[0], "a prepared query belongs to one tenant"
        with connection.cursor() as cursor:
            cursor.execute(sql, [fixed if place is None else values[place] for place, fixed in slots])
            return list(load(cursor.fetchall()))

    def first(self, *arguments: str | int) -> _Row | None:
        return next(iter(self(*arguments)), None)

    @cached_property
    def _compiled(self) -> tuple[str, list[tuple[int | None, Any]], Callable[[Any], Iterator[_Row]]]:
        tenant, *marks = (str(_FIRST_MARK - n) for n in range(1 + len(signature(self._build).parameters)))
        with across_tenants() if self._across else tenant_scope(tenant):
            query = self._build(*marks).query
        compiler: Any = query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        places = {mark: place for place, mark in enumerate((tenant, *marks))}
        return sql, [(places.get(str(value)), value) for value in parameters], _loader(compiler)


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
    with connection.cursor() as cursor:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            sql, fields = _insert(type(rows[0]), len(some))
            cursor.execute(sql, [f.get_db_prep_save(f.pre_save(row, True), cursor.db) for row in some for f in fields])


def update(row: TenantRow, names: Collection[str]) -> None:
    keep_in_scope(row)
    fields = [field for field in row._meta.concrete_fields if field.attname in names]
    columns = ", ".join(f'"{field.column}" = %s' for field in fields)
    with connection.cursor() as cursor:
        values = [field.get_db_prep_save(getattr(row, field.attname), cursor.db) for field in fields]
        cursor.execute(f'UPDATE "{row._meta.db_table}" SET {columns} WHERE "id" = %s', [*values, row.pk])
