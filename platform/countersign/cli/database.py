"""Gives a subcommand a loaded Django and a database that is up to date."""

import atexit
import fcntl
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

import click

from tenants.problems import Problem

YOUNG_OBJECTS = 500_000  # more than loading makes. At the default of 700, collecting takes a seventh of a start.
# DRF loads these whenever they are installed, for features that are not used here. The first brings psycopg with it.
_UNUSED_BY_DRF = ("django.contrib.postgres", "pygments", "requests")


def fail(message: str) -> NoReturn:
    click.echo(message, err=True)
    raise SystemExit(1)


def storable(text: str) -> str:
    """The type of a name that goes into a query."""
    try:
        text.encode()
    except UnicodeError:
        raise ValueError("It is not UTF-8. Check the terminal's encoding.") from None
    return text


def _import_without(module: str, hidden: tuple[str, ...]) -> None:
    """As if those were not installed. Other modules can import them afterwards."""
    absent: dict[str, Any] = {name: None for name in hidden if name not in sys.modules}
    sys.modules.update(absent)
    try:
        import_module(module)
    finally:
        for name in absent:
            del sys.modules[name]


def load_django(*, may_create: bool = True) -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # or Python would walk every loaded module on its way out
    import django

    from countersign import environment

    environment.may_create = may_create
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "countersign.settings")
    _import_without("rest_framework.compat", _UNUSED_BY_DRF)
    django.setup()
    from countersign.keeper import leave_pool

    leave_pool()


@contextmanager
def django_loaded(*, may_create: bool = True) -> Iterator[None]:
    """Whatever the operator can mend ends the command with a message, not a traceback."""
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError

    from countersign import environment

    try:
        load_django(may_create=may_create)
        for warning in environment.unknown_names():
            click.echo(f"Warning: {warning}", err=True)
        yield
    except (ImproperlyConfigured, Problem) as error:
        fail(str(error))
    except DatabaseError as error:
        from countersign import storage

        if not storage.can_be_mended(error):
            raise
        fail(storage.explain(error))


@contextmanager
def database(cluster_only: str = "", *, needs_key: bool = True, records: bool = False) -> Iterator[None]:
    """A command that `records` loads the rules for secrets first, since a transaction may not idle that long."""
    with django_loaded():
        from django.conf import settings

        from audit import rule_set
        from countersign import storage
        from tenants import sealing

        if cluster_only and not settings.IS_CLUSTER:
            fail(
                f"`countersign {cluster_only}` needs COUNTERSIGN_DATABASE_URL and COUNTERSIGN_REDIS_URL. "
                "Without PostgreSQL and Redis, use `countersign up`."
            )
        with storage.only_migrator():
            storage.migrate()
            if needs_key:
                sealing.admit()
        if records:
            rule_set.load()
        yield


@contextmanager
def only_server() -> Iterator[None]:
    """Held by `countersign up`, and by whatever must not happen beside it."""
    from django.conf import settings

    with (settings.DATA_DIR / "up.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            fail(f"A server is running on {settings.DATA_DIR}. Stop it, or set another COUNTERSIGN_DATA_DIR.")
        yield


@click.command()
def migrate() -> None:
    """Create or update the database."""
    with database():
        click.echo("The database is up to date.")
