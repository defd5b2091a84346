"""Appends to a tenant's chain, and proves what is stored."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import Max
from django.utils import timezone

from audit.leaf import NO_PREVIOUS, canonical, digest_detail, format_time
from audit.models import Head, Record
from audit.redaction import Redactor
from audit.verifier import Fault, Verdict, check_chain, check_end, check_entry, check_link

OPERATOR = "operator"

# Appending is on every step's path, and the ORM would take longer to write these than the database to run them.
_COLUMNS = [field.column for field in Record._meta.concrete_fields if not field.primary_key]
_TAKE_TURN = (
    "INSERT INTO audit_head (tenant_id, seq, hash, last_outside_runs) VALUES (%s, %s, %s, 0) "
    "ON CONFLICT (tenant_id) DO UPDATE SET seq = audit_head.seq + excluded.seq RETURNING seq, hash"
)
_INSERT = f"INSERT INTO audit_record ({', '.join(_COLUMNS)}) VALUES "
_ROW = f"({', '.join(['%s'] * len(_COLUMNS))})"
_ADVANCE = "UPDATE audit_head SET hash = %s, last_outside_runs = COALESCE(%s, last_outside_runs) WHERE tenant_id = %s"


class BrokenChain(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(str(fault))
        self.fault = fault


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
    text, salt = canonical(redactor.value(detail)).decode(), secrets.token_hex(16)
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
    )


def link(records: Sequence[Record]) -> None:
    """Drafts of one tenant. Joins the caller's transaction: if they cannot be written, what they record is undone."""
    tenant_id, count = records[0].tenant_id, len(records)
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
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


def _head(tenant_id: str) -> Head:
    return Head.objects.filter(pk=tenant_id).first() or Head()


def verify(tenant_id: str) -> Verdict:
    # The head is read first, so records appended during the walk only lengthen the chain.
    head = _head(tenant_id)
    records = Record.objects.filter(tenant_id=tenant_id).order_by("seq").iterator(chunk_size=2000)
    verdict = check_chain((record.entry() for record in records), head.seq, head.hash)
    if verdict.fault is None and verdict.records > (last := _head(tenant_id).seq):
        return Verdict(last, Fault(last + 1, "lies past the chain's head: it was added, or the head was set back"))
    return verdict


def prove(tenant_id: str, records: Iterable[Record]) -> None:
    """Raises unless each record matches its own hash and is linked to those stored before and after it."""
    records = list(records)  # read before the head, so that none of them is honestly past it
    head, stored = _head(tenant_id), Record.objects.filter(tenant_id=tenant_id)
    if not head.seq or not all(isinstance(record.seq, int) and record.seq <= head.seq for record in records):
        raise BrokenChain(verify(tenant_id).fault or Fault(head.seq + 1, "lies past the chain's head"))
    around = stored.filter(seq__in={record.seq + step for record in records for step in (-1, 1)})
    links = {seq: (before, own) for seq, before, own in around.values_list("seq", "prev_hash", "hash")}
    links[0] = ("", NO_PREVIOUS)
    for record in sorted(records, key=lambda record: record.seq):
        seq = record.seq
        if seq > 1 and seq - 1 not in links:
            last = stored.filter(seq__lt=seq).aggregate(last=Max("seq", default=0))["last"]
            raise BrokenChain(Fault(last + 1, "was removed"))
        fault = check_entry(record.entry(), links[max(seq - 1, 0)][1])
        if seq == head.seq:
            fault = fault or check_end(seq, record.hash, head.seq, head.hash)
        elif seq + 1 in links:
            fault = fault or check_link(seq + 1, links[seq + 1][0], record.hash)
        else:
            fault = fault or Fault(seq + 1, "was removed")
        if fault:
            raise BrokenChain(fault)
