"""Reads a PostgreSQL database. It runs apart, so libpq finds none of the server's variables, files or keys."""

import os
import re
import signal
import sys
from contextlib import closing, suppress
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Loader
from psycopg.postgres import types
from psycopg.types.string import StrDumperUnknown

from agents.sql.rows import (
    LONGEST_CELL,
    MOST_ROWS,
    NULL,
    OWN_TABLE,
    Cell,
    Table,
    bare_cell,
    first_rows,
    own_database,
    refused,
    text_cell,
    too_slow,
)
from tenants.problems import Invalid

CONNECT_SECONDS = 10
_NUMBERS = {types[name].oid for name in ("int2", "int4", "int8", "oid", "numeric", "float4", "float8")}
_BYTES, _BOOLEAN = types["bytea"].oid, types["bool"].oid
_HEX = re.compile(rb"\\x((?:[0-9a-f]{2})*)")
_NOT_FOR_A_CURSOR = re.compile(r"\s*(?:explain|show)\b", re.IGNORECASE)
_BEGIN = """
    BEGIN READ ONLY;
    SET LOCAL statement_timeout = '{seconds}s'; SET LOCAL cursor_tuple_fraction = 1;
    SET LOCAL DateStyle = ISO; SET LOCAL bytea_output = hex
"""
# What a read-only transaction does not stop. A statement can take on any role of which its own is a member.
_POWERS = """
    WITH own AS (SELECT * FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER'))
    SELECT 'is a superuser, or can become one' FROM own WHERE rolsuper
    UNION ALL SELECT 'may replicate' FROM own WHERE rolreplication
    UNION ALL SELECT 'is a member of ' || rolname FROM own WHERE rolname IN
        ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend')
    UNION ALL SELECT 'may call ' || proname FROM own, pg_catalog.pg_proc p WHERE proname IN
        ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export', 'pg_file_write',
         'pg_file_rename', 'pg_file_unlink', 'dblink', 'dblink_exec', 'dblink_connect', 'dblink_connect_u')
        AND pg_catalog.has_function_privilege(own.oid, p.oid, 'EXECUTE')
    LIMIT 1
"""
_Connection = psycopg.Connection[tuple[Cell | None, ...]]


class _AsShown(Loader):
    """Each value stays in PostgreSQL's own spelling, so none is rounded or out of Python's range."""

    def load(self, data: Buffer) -> Cell:
        if self.oid == _BYTES and (start := _HEX.fullmatch(data[: 2 + LONGEST_CELL])):  # a statement can ask otherwise
            return Cell("bytes", start[1].decode(), len(data) // 2 - 1)
        text = str(data, "utf-8", "replace")
        if self.oid == _BOOLEAN:
            return bare_cell("true" if text == "t" else "false")
        return bare_cell(text) if self.oid in _NUMBERS else text_cell(text)


def query(login: dict[str, Any], certificates: str, sql: str, parameters: list[str], seconds: int) -> Table:
    """Nothing is ever committed."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # on which psycopg cancels the statement
    with closing(_connect(login, certificates)) as connection:
        try:
            connection.execute(_BEGIN.format(seconds=int(seconds)))
            _check_harmless(connection)
            table = _read(connection, sql, parameters)
        except psycopg.errors.QueryCanceled:
            raise too_slow(seconds) from None
        except psycopg.Error as error:
            said = (error.diag.message_primary or str(error), error.diag.message_hint)
            raise refused("\n".join(filter(None, said))) from None
        # Some built-in functions write even in a read-only transaction. Their work is about to be rolled back.
        with suppress(psycopg.Error):
            if _value(connection, "SELECT pg_catalog.txid_current_if_assigned()"):
                raise refused("The statement tried to write, and was rolled back.")
        return table


def _connect(login: dict[str, Any], certificates: str) -> _Connection:
    """A server that asks for no password would be trusting this machine, and not the tenant."""
    adapters = AdaptersMap()
    adapters.register_loader(0, _AsShown)  # for any type
    adapters.register_dumper(str, StrDumperUnknown)
    if certificates:
        authorities = os.memfd_create("authorities")  # left open, since a cancellation makes a connection of its own
        os.write(authorities, certificates.encode())
        login = {**login, "sslrootcert": f"/proc/self/fd/{authorities}"}
    try:
        return psycopg.connect(
            **login,
            context=adapters,
            autocommit=True,
            prepare_threshold=None,
            require_auth="scram-sha-256,md5,password",
            gssencmode="disable",
            sslcertmode="disable",
            client_encoding="UTF8",
            application_name="Countersign",
            connect_timeout=CONNECT_SECONDS,
        )
    except psycopg.Error as error:
        cause = " ".join(str(error).split())[:500]
        if "did not complete authentication" in cause:
            cause = "it lets this role in without a password. Have pg_hba.conf ask for scram-sha-256."
        raise Invalid("database_unreachable", f"No connection could be made: {cause}") from None


def _value(connection: _Connection, sql: str) -> str | None:
    row = connection.execute(sql).fetchone()
    return row[0].start if row and row[0] else None


def _check_harmless(connection: _Connection) -> None:
    if _value(connection, f"SELECT 1 FROM pg_catalog.pg_class WHERE relname = '{OWN_TABLE}'"):
        raise own_database()
    if power := _value(connection, _POWERS):
        raise Invalid(
            "role_too_strong",
            f"The role {power[:100]}, and a read-only transaction does not hold that back. "
            "An admin must give a role that may only SELECT.",
        )


def _read(connection: _Connection, sql: str, parameters: list[str]) -> Table:
    """A stream takes one statement and holds one row at a time. A cursor takes only a query, and stops it early."""
    cursor = psycopg.RawCursor(connection)
    if not _NOT_FOR_A_CURSOR.match(sql):
        # Asking for binary results makes psycopg use the extended protocol, which also takes only one statement.
        cursor.execute(f"DECLARE found NO SCROLL CURSOR FOR {sql}", parameters, binary=True)
        sql, parameters = f"FETCH {MOST_ROWS + 1} FROM found", []
    with closing(cursor.stream(sql, parameters)) as rows:  # type: ignore[type-var]
        table = first_rows([cell or NULL for cell in row] for row in rows)
        table["columns"] = [column.name for column in cursor.description or ()]
    return table
