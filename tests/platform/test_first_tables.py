"""An empty database gets its tables in one step, and they are what the migrations make."""

import sys
from collections import Counter
from contextlib import closing

import pytest
from django.db import connection, migrations

from countersign import first_tables, storage

REPLAY = """
from countersign.cli.database import load_django
from django.core.management import call_command
load_django()
call_command("migrate")
"""


def described(database):
    """Without the order of columns or the names of constraints, which depend on the steps taken."""
    look, found = database.introspection, {}
    with database.cursor() as cursor:
        for table in look.table_names(cursor):
            found[table] = {column.name: column for column in look.get_table_description(cursor, table)}
            found[table, "constraints"] = Counter(map(str, look.get_constraints(cursor, table).values()))
        for rows in ("app, name FROM django_migrations", "codename, name FROM auth_permission"):
            cursor.execute(f"SELECT {rows}")
            found[rows] = sorted(cursor.fetchall())
    return found


@pytest.mark.lengthy
def test_the_tables_are_those_that_the_migrations_make(server, install, settings):
    if settings.IS_CLUSTER:
        with connection.cursor() as cursor:
            cursor.execute(f"CREATE DATABASE {(name := 'replayed')}")
        url = settings.DATABASE_URL.removesuffix("postgres") + name
        other = install(
            program=[sys.executable, "-c", REPLAY], **{**settings.TEST_SERVICES.settings, "DATABASE_URL": url}
        )
    else:
        other = install(program=[sys.executable, "-c", REPLAY])
        name = other.folder / "data/countersign.sqlite3"
    done = other.run()
    assert done.returncode == 0, done.stderr
    with closing(connection.copy()) as replayed:
        replayed.settings_dict.update(NAME=name, OPTIONS={})
        assert described(connection) == described(replayed)
    assert storage.pending_migrations() == []


@pytest.mark.parametrize(
    ("operation", "skipped"),
    [
        (migrations.DeleteModel("Old"), True),
        (migrations.RunPython(print, elidable=True), True),
        (migrations.RunPython(print), False),
        (migrations.RunSQL("CREATE VIEW one AS SELECT 1"), False),
    ],
)
def test_what_the_models_cannot_show_is_replayed(operation, skipped):
    migration = migrations.Migration("0002_later", "agents")
    migration.operations = [operation]
    assert first_tables.can_stand_for([migration]) is skipped
