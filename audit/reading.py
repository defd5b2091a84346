"""Reads stored records, and proves a few of them at a time against their hashes and their neighbours."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import islice
from typing import Any

from django.db import connection
from django.db.models import Max, Q, QuerySet

from audit.models import Head, Record
from audit.verifier.leaf import NO_PREVIOUS, Leaf
from audit.verifier.links import ERASURE, UNACCOUNTED, Chain, Entry, Fault, check_entry, check_link, named_by

AT_ONCE = 1000
_LEAF = ["tenant_id", *(field.name for field in fields(Leaf)[1:])]


class BrokenChain(Exception):
    code = "audit_broken"

    def __init__(self, fault: Fault) -> None:
        super().__init__(str(fault))
        self.fault = fault


def records_of(tenant_id: str) -> QuerySet[Record]:
    return Record.objects.filter(tenant_id=tenant_id)


def records_with(tenant_id: str, *way: Q, **found_by: Any) -> QuerySet[Record]:
    """Those of some runs or subjects. SQLite would give up that index for one that suits a later filter or order."""
    return Record.objects.filter(pk__in=records_of(tenant_id).filter(*way, **found_by).values("pk"))


def head_of(tenant_id: str) -> Head:
    return Head.objects.filter(pk=tenant_id).first() or Head()


def types_in(tenant_id: str) -> list[str]:
    """It leaps from each type to the next in their index, where DISTINCT would read every row."""
    first = "SELECT MIN(type) FROM audit_record WHERE tenant_id = %s"
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE found(name) AS ({first} UNION ALL "
            f"SELECT ({first} AND type > name) FROM found WHERE name IS NOT NULL) SELECT name FROM found",
            [tenant_id, tenant_id],
        )
        return [name for (name,) in cursor.fetchall() if name and isinstance(name, str)]


def batches(tenant_id: str, after: int | None = None, until: int | None = None) -> Iterator[list[Entry]]:
    """In order, and unproved. Each batch is a query of its own, so no cursor stays open."""
    stored = records_of(tenant_id).order_by("seq").values_list(*_LEAF, "hash", "salt", "detail")
    stored = stored if until is None else stored.filter(seq__lte=until)
    while rows := list((stored if after is None else stored.filter(seq__gt=after))[:AT_ONCE]):
        yield [Entry(Leaf(*row[:-3]), *row[-3:]) for row in rows]
        if type(after := rows[-1][1]) is not int:  # SQLite lets any column hold anything
            return


def check_end(entry: Entry, head: Head) -> Fault | None:
    if entry.leaf.seq == head.seq and entry.hash != head.hash:
        return Fault(head.seq, "was rewritten: the chain's head names another hash")
    return None


def proved(tenant_id: str, records: Iterable[Record]) -> list[Record]:
    """Raises unless each matches its own hash, is linked to those before and after it, and has or had its detail."""
    found = list(records)  # read before the head, so that none of them is honestly past it
    head, rest = head_of(tenant_id), iter(found)
    if not head.seq or not all(isinstance(record.seq, int) and record.seq <= head.seq for record in found):
        raise BrokenChain(_first_fault(tenant_id) or Fault(head.seq + 1, "lies past the chain's head"))
    while some := sorted(islice(rest, AT_ONCE), key=lambda record: record.seq):
        if fault := _check_neighbours(tenant_id, some, head) or _check_erased(tenant_id, some):
            raise BrokenChain(fault)
    return found


def _first_fault(tenant_id: str) -> Fault | None:
    chain = Chain()
    return (
        next(filter(None, (chain.add(entry) for batch in batches(tenant_id) for entry in batch)), None) or chain.end()
    )


def _check_neighbours(tenant_id: str, records: list[Record], head: Head) -> Fault | None:
    stored = records_of(tenant_id)
    around = stored.filter(seq__in={record.seq + step for record in records for step in (-1, 1)})
    links = {seq: (before, own) for seq, before, own in around.values_list("seq", "prev_hash", "hash")}
    links[0] = ("", NO_PREVIOUS)
    for record in records:
        seq, entry = record.seq, record.entry()
        if seq > 1 and seq - 1 not in links:
            return Fault(stored.filter(seq__lt=seq).aggregate(last=Max("seq", default=0))["last"] + 1, "was removed")
        fault = check_entry(entry) or check_link(seq, record.prev_hash, links[max(seq - 1, 0)][1])
        if seq == head.seq:
            fault = fault or check_end(entry, head)
        elif seq + 1 in links:
            fault = fault or check_link(seq + 1, links[seq + 1][0], record.hash)
        else:
            fault = fault or Fault(seq + 1, "was removed")
        if fault:
            return fault
    return None


def _check_erased(tenant_id: str, records: list[Record]) -> Fault | None:
    if not (erased := [record for record in records if record.detail is None]):
        return None
    erasures = [each for each in erasures_of(tenant_id, erased) if each.detail is not None]
    listed = {each.seq: named_by(each.entry()) for each in proved(tenant_id, erasures)}
    lost = (each for each in erased if not any(each.seq in seqs for seqs in listed.get(each.erased_by or 0, ())))
    return next((Fault(record.seq, UNACCOUNTED) for record in lost), None)


def erasures_of(tenant_id: str, records: Iterable[Record]) -> QuerySet[Record]:
    seqs = {record.erased_by for record in records if type(record.erased_by) is int}
    return records_of(tenant_id).filter(type=ERASURE, seq__in=seqs)
