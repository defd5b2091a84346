"""Puts one statement to a database. Where it lies is checked anew each time."""

import asyncio
import ssl
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from agents.sql.models import Database
from agents.sql.rows import Cell, Table
from agents.tools.apart import call_apart
from agents.tools.outside import await_outside
from tenants import egress
from tenants.problems import Invalid
from tenants.vault import reveal

STARTING_SECONDS = 15  # for the process and the connection, on top of the statement's own time


def run_query(
    database: Database, sql: str, parameters: Sequence[str] = (), interrupted: Callable[[], bool] = lambda: False
) -> Table:
    seconds = database.timeout_seconds
    where = {"path": str(file_at(database.path))} if database.path else _server(database, interrupted)
    arguments = {**where, "sql": sql, "parameters": parameters, "seconds": seconds}
    found = call_apart(f"agents.sql.{database.kind}:query", arguments, seconds + STARTING_SECONDS, interrupted)
    rows: list[Sequence[Cell]] = [[Cell(*cell) for cell in row] for row in found["rows"]]
    return Table(columns=found["columns"], rows=rows, more=found["more"])


def file_at(path: str) -> Path:
    """A file in a repository is under its path rules, which a query would get around. So is a link there."""
    try:
        egress.check_local_path(path)
    except Invalid:
        raise Invalid(
            "path_not_allowed",
            f"{path} is not in a folder that the operator has opened. Have it added to COUNTERSIGN_LOCAL_REPO_ROOTS.",
        ) from None
    real = Path(path).resolve()
    try:
        if any(map(_is_repository, {*Path(path).parents, *real.parents})):
            raise Invalid(
                "database_in_repository",
                "That file lies in a git repository, whose path rules a query would get around. Use a copy outside it.",
            )
        if real.is_file():
            return real
    except OSError as error:
        raise Invalid("database_unreachable", f"{path} cannot be read: {error.strerror}.") from None
    raise Invalid("database_unreachable", f"There is no file {path}.")


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists() or ((folder / "HEAD").is_file() and (folder / "objects").is_dir())


def _server(database: Database, interrupted: Callable[[], bool]) -> dict[str, Any]:
    """libpq dials `hostaddr`, and takes `host` only as the name that the certificate must bear."""
    addresses = await_outside(asyncio.to_thread(egress.resolve, database.host), STARTING_SECONDS, interrupted)
    login = {
        "host": ",".join([database.host] * len(addresses)),
        "hostaddr": ",".join(addresses),
        "port": database.port,
        "dbname": database.dbname,
        "user": database.user,
        "password": reveal(database.secret),
        "sslmode": database.tls,
    }
    if database.tls == Database.Tls.VERIFY_FULL:
        login["sslrootcert"] = ssl.get_default_verify_paths().cafile or "system"
    return {"login": login, "certificates": database.ca_certificate}
