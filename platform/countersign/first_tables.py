"""Gives an empty database its tables in one step. Replaying the migrations there takes ten times as long."""

from collections.abc import Sequence

from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations import Migration, RunPython, RunSQL, SeparateDatabaseAndState
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState

# Their code only rewrites rows that an earlier release left.
_LIBRARIES = {"account", "auth", "contenttypes"}


def can_stand_for(migrations: Sequence[Migration]) -> bool:
    """Not for SQL or code, which may do what the models do not show, unless it is marked `elidable`."""
    return all(
        operation.elidable or not isinstance(operation, RunPython | RunSQL | SeparateDatabaseAndState)
        for migration in migrations
        if migration.app_label not in _LIBRARIES
        for operation in migration.operations
    )


def create(migrations: Sequence[Migration]) -> None:
    """As these migrations would leave them, with their permissions. It is all or nothing."""
    state, recorder = ProjectState(), MigrationRecorder(connection)
    for migration in migrations:
        migration.mutate_state(state, preserve=False)
    names = [name for each in migrations for name in (*each.replaces, (each.app_label, each.name))]
    # SQLite changes a schema only with its key checks off, and cannot turn them off inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        with connection.schema_editor() as editor:
            for model in state.apps.get_models():
                if model._meta.can_migrate(connection):
                    editor.create_model(model)
        recorder.ensure_schema()
        recorder.migration_qs.bulk_create(recorder.Migration(app=app, name=name) for app, name in names)
        emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias, apps=state.apps)
        connection.check_constraints()  # PostgreSQL alters no table that has deferred checks pending
