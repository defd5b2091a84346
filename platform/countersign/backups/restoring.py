"""Loads a backup into an empty database. Schema, rows, upgrade and checks are all one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import F

from audit.models import Head
from countersign import storage
from countersign.backups import archive, rows, schema
from tenants import sealing
from tenants.models import Job, Tenant
from tenants.problems import Conflict
from tenants.proving.verifying import verify
from tenants.recording import record
from tenants.scoping import across_tenants, tenant_scope

# What a database holds that was migrated or started, and never used.
_BOOKKEEPING = {
    *("auth_permission", "django_content_type", "django_session"),
    *("sandbox_report", "tenants_sealingkey", "tenants_tally"),
}


@dataclass(frozen=True)
class Restored:
    taken_at: str
    tenants: int
    jobs: int
    broken_chains: list[str]
    unreadable: int


def restore(path: Path, *, forget_lost_key: bool, keep_broken_chains: bool) -> Restored:
    header = archive.verify(path)
    settings.SECRET_KEY_FALLBACKS = [*settings.SECRET_KEY_FALLBACKS, *header.secret_keys]
    if (missing := sealing.lacking(header.sealed_with)) and not forget_lost_key:
        raise Conflict(
            "wrong_secret_key",
            f"The backup's credentials are under a secret key that is not here (fingerprint {', '.join(missing)}). "
            "Give it as COUNTERSIGN_FALLBACK_SECRET_KEY for this command. If it is lost, add --forget-lost-key.",
        )
    with storage.only_migrator(), _all_or_nothing():
        _clear()
        _load(path, header)
        schema.migrate_to()
        call_command("migrate", verbosity=0)  # adds the permissions of models that are newer than the backup
        if (broken := _broken_chains()) and not keep_broken_chains:
            advice = "To restore it as it is, add --keep-broken-chains."
            raise Conflict("audit_broken", "\n".join([*broken, f"Nothing was restored. {advice}"]))
        tenants = list(Tenant.objects.values_list("id", flat=True))
        for tenant_id in tenants:
            with tenant_scope(tenant_id):
                record("backup:restore", {"taken_at": header.taken_at, "release": header.release}, actor=None)
        sealing.forget_lost_keys()
        unreadable = sealing.reseal().unreadable
        with across_tenants():  # their holders are not here, and that is no fault of the jobs
            jobs = Job.objects.update(held_until=None, fence=F("fence") + 1)
    return Restored(header.taken_at, len(tenants), jobs, broken, unreadable)


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    if settings.IS_CLUSTER:
        storage.require_right_to_migrate()
        storage.lift_time_limits()
        others = "datname = current_database() AND usename = session_user AND pid <> pg_backend_pid()"
        if count := storage.ask(f"SELECT count(*) FROM pg_stat_activity WHERE {others}"):
            raise Conflict(
                "database_in_use",
                f"The database is in use, by {count} other connection(s). Stop every web server, worker and scheduler.",
            )
    # SQLite changes a schema only with its key checks off, and cannot turn them off inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def _clear() -> None:
    """The backup brings its own schema, and its own ids for permissions and content types."""
    present = set(connection.introspection.table_names())
    tables = present.intersection(schema.tables_at(schema.applied()))
    for name in sorted(tables - _BOOKKEEPING):
        if storage.ask(f"SELECT EXISTS (SELECT 1 FROM {connection.ops.quote_name(name)})"):
            where = (
                "COUNTERSIGN_DATABASE_URL at a new database"
                if settings.IS_CLUSTER
                else "COUNTERSIGN_DATA_DIR at a new folder"
            )
            raise Conflict("database_not_empty", f"The database is not empty: {name} has rows. Point {where}.")
    with connection.schema_editor() as editor:
        for name in tables | (present & {"django_migrations"}):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})


def _load(path: Path, header: archive.Header) -> None:
    tables = schema.tables_at(header.migrations)
    schema.migrate_to(header.migrations)
    with connection.cursor() as cursor:
        for sql in connection.ops.sql_flush(no_style(), list(tables)):  # rows that a migration made are in it too
            cursor.execute(sql)
        for table in archive.read(path):
            rows.insert(tables.get(table.name), table)
        for sql in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(sql)
    connection.check_constraints()


def _broken_chains() -> list[str]:
    slugs = dict(Tenant.objects.values_list("id", "slug"))
    ids = sorted({*slugs, *Head.objects.values_list("pk", flat=True)})
    broken = []
    for id in ids:
        with tenant_scope(id):
            if fault := verify().fault:
                broken.append(f"The chain of {slugs.get(id, id)} is broken. {fault}")
    return broken
