"""The statements that this thread sends, and how the database would answer them."""

import re
from contextlib import contextmanager

from django.db import connection, transaction

_TABLE = re.compile(r'(?:FROM|JOIN) ("\w+")')


@contextmanager
def noting_queries():
    """Yields a list of each statement with its values. A token's last use is noted once a minute, so not here."""
    noted = []

    def note(execute, sql, values, *rest):
        if '"last_used_at" =' not in sql and not sql.startswith("BEGIN"):
            noted.append((sql, values))
        return execute(sql, values, *rest)

    with connection.execute_wrapper(note):
        yield noted


def tables_scanned(queries):
    """Those that must be read from end to end, whatever their size, for want of an index."""
    on_sqlite, plans = connection.vendor == "sqlite", []
    with transaction.atomic(), connection.cursor() as cursor:
        if not on_sqlite:
            cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
        for sql, values in dict(queries).items():
            if sql.lstrip("(").startswith(("SELECT", "UPDATE", "DELETE")):
                cursor.execute(f"EXPLAIN {'QUERY PLAN' * on_sqlite} {sql}", values)
                plans += [row[-1] for row in cursor.fetchall()]
    return set(re.findall(r"(?:^SCAN|Seq Scan on) (?!CONSTANT|subquery|found)(\w+)", "\n".join(plans), re.MULTILINE))


def reading_cost(queries):
    """What it takes to answer them again: the rows that PostgreSQL visits, or the steps of SQLite's machine."""
    selects = [(sql, values) for sql, values in queries if sql.lstrip("(").startswith("SELECT")]
    with transaction.atomic(), connection.cursor() as cursor:
        return (_steps if connection.vendor == "sqlite" else _rows_visited)(cursor, selects)


def _steps(cursor, selects):
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(None), 1)
    try:
        for sql, values in selects:
            cursor.execute(sql, values).fetchall()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return len(steps)


def _rows_visited(cursor, selects):
    def within(node):
        own = (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)) * node["Actual Loops"]
        return own * ("Relation Name" in node) + sum(map(within, node.get("Plans", ())))

    # As in a large database, where no table is so small that the planner would sooner read all of it.
    cursor.execute(f"ANALYZE {', '.join({name for sql, _ in selects for name in _TABLE.findall(sql)})}")
    for way in ("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "enable_material", "jit"):
        cursor.execute(f"SET LOCAL {way} = off")
    plans = (cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}", values).fetchone() for sql, values in selects)
    return sum(within(plan["Plan"]) for ((plan,),) in plans)


def cost_of(act):
    with noting_queries() as queries:
        act()
    return reading_cost(queries)
