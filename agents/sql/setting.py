"""Sets up a tenant's databases, and tries them."""

import re
import ssl
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from agents.policy import store
from agents.sql import schemas
from agents.sql.models import Database
from agents.sql.querying import file_at, run_query
from tenants import caps, egress, outbound
from tenants.access import active_members, find, not_found
from tenants.models import Member, Repository, Team
from tenants.problems import Conflict, Invalid
from tenants.recording import record
from tenants.vault import replace_secret

# libpq reads a comma as a list, and a leading slash or @ as a socket.
_HOST = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]*|[0-9A-Fa-f]*:[0-9A-Fa-f:.]+")
_LOGIN = ("host", "port", "user", "tls", "ca_certificate")  # all that decides who is given the password
_PLAIN = ("id", "name", "description", "kind", "path", "dbname", "timeout_seconds", "all_repos", "all_members", *_LOGIN)


def _grantees() -> dict[str, tuple[QuerySet[Any], str]]:
    return {
        "repo_ids": (Repository.objects.all(), "repository"),
        "member_ids": (active_members(), "member"),
        "team_ids": (Team.objects.all(), "team"),
    }


def _existing(rows: QuerySet[Any], ids: list[str]) -> list[str]:
    return sorted(rows.filter(pk__in=ids).values_list("pk", flat=True))


def describe_databases(databases: Sequence[Database]) -> list[dict[str, Any]]:
    described = [{name: getattr(database, name) for name in _PLAIN} for database in databases]
    for name, (rows, _) in _grantees().items():
        existing = set(_existing(rows, [id for database in databases for id in getattr(database, name)]))
        for database, facts in zip(databases, described, strict=True):
            facts[name] = sorted(existing.intersection(getattr(database, name)))
    return described


def save_database(id: str | None, fields: Mapping[str, Any], password: str, *, actor: Member) -> Database:
    """`fields` are all of them. With no `password`, the stored one stays, but never follows to another server."""
    _check_place(Database(**fields))
    with transaction.atomic():
        store.begin_write()
        database = find(Database.objects.all(), id, "database") if id else Database()
        moved = any(getattr(database, name) != fields[name] for name in _LOGIN)
        for name, value in fields.items():
            setattr(database, name, value)
        if Database.objects.filter(name=database.name).exclude(pk=database.pk).exists():
            raise Conflict("name_taken", f"A database named {database.name} exists already.")
        for name, (rows, noun) in _grantees().items():
            if set(fields[name]) != set(_existing(rows, fields[name])):
                raise not_found(noun)
        if database.path or password:
            database.secret = replace_secret(database.secret, "" if database.path else password)
        elif moved or not database.secret:
            raise Invalid("password_needed", "Give the password. A stored one is not sent to another server or role.")
        database.save()
        detail = {**describe_databases([database])[0], "ca_certificate": bool(database.ca_certificate)}
        record("database:update" if id else "database:create", detail, actor=actor)
        caps.DATABASES.check(Database.objects.count())
    return database


def _check_place(database: Database) -> None:
    if database.kind == Database.Kind.SQLITE:
        if not database.path.startswith("/") or database.host:
            raise Invalid("invalid_database", "An SQLite database has an absolute path, and no host.")
        file_at(database.path)
        return
    if database.path or not (_HOST.fullmatch(database.host) and database.dbname and database.user):
        raise Invalid("invalid_database", "A PostgreSQL database has one host name or address, a dbname and a user.")
    egress.check_host(database.host)
    if database.ca_certificate:
        try:
            outbound.trust_with(database.ca_certificate)
        except (ssl.SSLError, TypeError, ValueError):
            raise Invalid("invalid_database", "The certificates are not in the PEM format.") from None


@transaction.atomic
def delete_database(database: Database, *, actor: Member) -> None:
    store.begin_write()
    detail = {"id": database.id, "name": database.name}
    database.delete()
    replace_secret(database.secret, "")
    record("database:delete", detail, actor=actor)


def try_database(database: Database, *, actor: Member) -> dict[str, int]:
    record("database:test", {"id": database.id, "name": database.name}, actor=actor)
    match run_query(database, schemas.COUNTS[database.kind])["rows"]:
        case [[tables, writable]] if tables.start.isdecimal() and writable.start.isdecimal():
            return {"tables": int(tables.start), "writable": int(writable.start)}
    raise Invalid("database_unreachable", "The server does not answer as PostgreSQL does.")
