"""The tables as a set of migrations leaves them, which need not be as today's models have them."""

from collections.abc import Collection
from typing import Any

from django.db import connection, models
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from countersign import first_tables
from tenants.problems import Conflict

Key = tuple[str, str]


def applied() -> list[Key]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def _migrations(keys: Collection[Key], loader: MigrationLoader) -> dict[Key, Migration]:
    """A squashed migration stands for those that it replaces."""
    given = set(keys)
    nodes: dict[Key, Any] = loader.graph.nodes
    found = {
        key: each for key, each in nodes.items() if key in given or (each.replaces and set(each.replaces) <= given)
    }
    if unknown := given.difference(found, *(each.replaces for each in found.values())):
        raise Conflict(
            "unknown_migration",
            f"The data has the migration {'.'.join(min(unknown))}, which this release does not know. "
            "Use the release that wrote it, or a later one.",
        )
    return found


def tables_at(keys: Collection[Key]) -> dict[str, type[models.Model]]:
    if not keys:
        return {}
    loader = MigrationLoader(None)
    nodes: Any = list(_migrations(keys, loader))
    every = loader.project_state(nodes).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in every if model._meta.managed and not model._meta.proxy}


def migrate_to(keys: Collection[Key] | None = None) -> None:
    """Forwards, and by default all the way. Joins the caller's transaction."""

    def between(action: str, *_: Any) -> None:
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()  # it alters no table that has deferred checks pending

    executor = MigrationExecutor(connection, between)
    leaves = executor.loader.graph.leaf_nodes()
    plan = executor.migration_plan(leaves)
    if keys is not None:
        wanted = _migrations(keys, executor.loader)
        plan = [step for step in plan if (step[0].app_label, step[0].name) in wanted]
    migrations = [migration for migration, _ in plan]
    if not executor.recorder.has_table() and first_tables.can_stand_for(migrations):
        first_tables.create(migrations)
    else:
        executor.migrate(leaves, plan)
