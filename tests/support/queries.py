"""The statements that this thread sends, and how the database would answer them."""

import re
from contextlib import contextmanager

from django.db import connection, transaction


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
