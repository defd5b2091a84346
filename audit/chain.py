"""Appends to a tenant's chain."""

import re
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from django.db import connections, transaction
from django.utils import timezone

from audit.models import Record
from audit.redaction import Redactor
from audit.verifier.leaf import NO_PREVIOUS, canonical, digest_detail, format_time, nearly_canonical

OPERATOR = "operator"
_FRACTION = re.compile(rb"[:,\[]-?\d+[.e]")

# Appending is on every step's path, and the ORM would take longer to write these than the database to run them.
_COLUMNS = [field.column for field in Record._meta.concrete_fields if not field.primary_key]
_TAKE_TURN = (
    "INSERT INTO audit_head (tenant_id, seq, hash, last_outside_runs) VALUES (%s, %s, %s, 0) "
    "ON CONFLICT (tenant_id) DO UPDATE SET seq = audit_head.seq + excluded.seq RETURNING seq, hash"
)
_INSERT = f"INSERT INTO audit_record ({', '.join(_COLUMNS)}) VALUES "
_ROW = f"({', '.join(['%s'] * len(_COLUMNS))})"
_ADVANCE = "UPDATE audit_head SET hash = %s, last_outside_runs = COALESCE(%s, last_outside_runs) WHERE tenant_id = %s"


def append(
    tenant_id: str,
    type: str,
    detail: Mapping[str, Any],
    *,
    actor: str,
    redactor: Redactor,
    run_id: str | None = None,
    tool: str | None = None,
) -> Record:
    record = draft(tenant_id, type, detail, actor=actor, redactor=redactor, run_id=run_id, tool=tool)
    link([record])
    return record


def draft(
    tenant_id: str,
    type: str,
    detail: Mapping[str, Any],
    *,
    actor: str,
    redactor: Redactor,
    run_id: str | None = None,
    tool: str | None = None,
) -> Record:
    """A record that has no place in the chain yet."""
    text, salt = _encode(redactor.value(detail)).decode(), secrets.token_hex(16)
    digest = digest_detail(salt, text)
    return Record(
        tenant_id=tenant_id,
        type=type,
        actor=actor,
        run_id=run_id,
        tool=tool,
        detail=text,
        salt=salt,
        detail_digest=digest,
        subject=detail.get("change_id") or (None if run_id else detail.get("session_id")),
    )


def _encode(detail: Any) -> bytes:
    """The quick way, wherever that gives the same bytes."""
    with suppress(TypeError):  # it is nested too deeply
        if (text := nearly_canonical(detail)).isascii() and not _FRACTION.search(text):
            return text
    return canonical(detail)


def link(records: Sequence[Record]) -> None:
    """Drafts of one tenant. Joins the caller's transaction: if they cannot be written, what they record is undone."""
    tenant_id, count = records[0].tenant_id, len(records)
    with transaction.atomic(savepoint=False), connections["default"].cursor() as cursor:
        cursor.execute(_TAKE_TURN, [tenant_id, count, NO_PREVIOUS])
        last_seq, last_hash = cursor.fetchone()
        time = format_time(timezone.now())
        for seq, record in enumerate(records, last_seq - count + 1):
            record.seq, record.time, record.prev_hash = seq, time, last_hash
            record.hash = last_hash = record.leaf().hash()
        values = [getattr(record, column) for record in records for column in _COLUMNS]
        cursor.execute(_INSERT + ", ".join([_ROW] * count), values)
        outside_runs = max((record.seq for record in records if record.run_id is None), default=None)
        cursor.execute(_ADVANCE, [last_hash, outside_runs, tenant_id])
