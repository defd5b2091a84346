"""Opens the database for a command, and brings it up to date."""

import fcntl
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, Error, OperationalError, connection
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from countersign import first_tables


def ask(sql: str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()[0]


def can_be_mended(error: Error) -> bool:
    """An outage, a damaged file or a missing privilege, and not a fault in the code."""
    return type(error) in (DatabaseError, OperationalError) or getattr(error.__cause__, "sqlstate", "") == "42501"


def explain(error: Error) -> str:
    cause = " ".join(str(error).strip().partition("\n")[0].split()).rstrip(".")
    if settings.IS_CLUSTER:
        return f"The database of COUNTERSIGN_DATABASE_URL could not be used: {cause}."
    return f"The database in COUNTERSIGN_DATA_DIR ({connection.settings_dict['NAME']}) could not be used: {cause}."


def exists() -> bool:
    """Connecting to SQLite would create it."""
    return bool(settings.IS_CLUSTER or connection.settings_dict["NAME"].exists())


def connect() -> None:
    try:
        connection.ensure_connection()
    except Error as error:
        raise ImproperlyConfigured(explain(error)) from None
    if settings.IS_CLUSTER and (encoding := ask("SHOW server_encoding")) != "UTF8":
        raise ImproperlyConfigured(
            f"The database of COUNTERSIGN_DATABASE_URL is encoded as {encoding}, and must be UTF8. "
            "Make one with: createdb --encoding UTF8 --template template0 NAME"
        )


def lift_time_limits() -> None:
    """For this PostgreSQL connection, whose one transaction may rightly take hours. Not every version has all."""
    limits = "'idle_in_transaction_session_timeout', 'statement_timeout', 'transaction_timeout'"
    ask(f"SELECT count(set_config(name, '0', false)) FROM pg_settings WHERE name IN ({limits})")


@contextmanager
def only_migrator() -> Iterator[None]:
    if settings.IS_CLUSTER:
        connect()
        ask("SELECT pg_advisory_lock(hashtext('countersign migrate'))")
        try:
            yield
        finally:
            connection.close()
        return
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        connection.settings_dict["NAME"].touch(0o600)  # private even in a data folder that is not
        yield


def pending_migrations() -> list[Migration]:
    executor = MigrationExecutor(connection)
    return [migration for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes())]


def require_right_to_migrate() -> None:
    if settings.IS_CLUSTER and not ask("SELECT has_schema_privilege(current_schema(), 'CREATE')"):
        raise ImproperlyConfigured(
            "The user of COUNTERSIGN_DATABASE_URL may not create tables. Make it the database's owner."
        )


def _all_recorded() -> bool:
    """Goes by the files' names, since loading the migrations is slow."""
    recorded = MigrationRecorder(connection).applied_migrations()
    for app in apps.get_app_configs():
        package = find_spec(f"{app.name}.migrations")
        files = pkgutil.iter_modules(package.submodule_search_locations or []) if package else ()
        if any((app.label, file.name) not in recorded for file in files):
            return False
    return True


def migrate() -> None:
    if not _all_recorded() and (pending := pending_migrations()):
        require_right_to_migrate()
        if settings.IS_CLUSTER:
            lift_time_limits()
        if not MigrationRecorder(connection).has_table() and first_tables.can_stand_for(pending):
            first_tables.create(pending)
        else:
            call_command("migrate", verbosity=0)
