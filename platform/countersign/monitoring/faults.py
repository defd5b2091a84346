"""Describes an exception without the data that it may quote, such as a prompt, a row or a request's body.

No pattern can find those in a message, so a message is kept only for kinds that are known to quote none.
"""

import os
import sqlite3
import traceback
from typing import Any, cast

import kombu.exceptions
from django.core.exceptions import ImproperlyConfigured
from django.db import Error

from tenants.problems import Problem

_QUOTE_NO_DATA = (
    AttributeError,
    ImportError,
    ImproperlyConfigured,
    NameError,
    kombu.exceptions.OperationalError,
    sqlite3.IntegrityError,
    sqlite3.OperationalError,
)
# The same, by name, since the embedded size never loads these libraries.
_NOR_DO = {"psycopg.OperationalError", "redis.exceptions.ConnectionError", "redis.exceptions.TimeoutError"}
# PostgreSQL's classes for connections, transactions, logins, resources, locks, shutdowns and its own files.
_STATES_OF_THE_SERVER = ("08", "25", "28", "3D", "40", "53", "55", "57", "58")


def summarise(error: BaseException) -> str:
    said = _safe_words(error)
    return f"{type(error).__name__}: {said}" if said else type(error).__name__


def _safe_words(error: BaseException) -> str:
    match error:
        case Error(__cause__=BaseException() as cause):
            return summarise(cause)
        case Problem():
            return error.code
        case OSError(errno=int(number)):
            return os.strerror(number)
    kinds = {f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__}
    state = getattr(error, "sqlstate", None) if "psycopg.Error" in kinds else None
    if state and not state.startswith(_STATES_OF_THE_SERVER):
        return f"SQLSTATE {state} {cast(Any, error).diag.constraint_name or ''}".strip()
    speaks = isinstance(error, _QUOTE_NO_DATA) or kinds & _NOR_DO or state
    return str(error).partition("\n")[0] if speaks else ""


def trace(error: BaseException) -> str:
    """As Python prints it, causes first, with lines of source but no values."""
    seen: set[int] = set()

    def parts(error: BaseException | None) -> list[str]:
        if error is None or id(error) in seen:
            return []
        seen.add(id(error))
        cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
        earlier = [part for each in (cause, *members) for part in parts(each)]
        frames = "".join(traceback.format_tb(error.__traceback__))
        return [*earlier, f"Traceback (most recent call last):\n{frames}{summarise(error)}"]

    return "\n\nThat led to:\n\n".join(parts(error))
