"""Records as CSV, for people. Each is proved before it is written, but only an export can be verified elsewhere."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from audit.models import Record
from audit.reading import AT_ONCE, BrokenChain, proved
from tenants.models import Member
from tenants.scoping import own_tenant
from tenants.spreadsheets import as_text, header, lines

LONGEST_CELL = 30_000  # Excel breaks the row at 32,767


def as_csv(records: QuerySet[Record]) -> Iterator[str]:
    names = dict(Member.objects.values_list("id", "username"))

    def cells(record: Record) -> list[Any]:
        detail = "[erased]" if record.detail is None else record.detail
        detail = f"{detail[:LONGEST_CELL]} [clipped]" if len(detail) > LONGEST_CELL else detail
        texts = (record.type, names.get(record.actor), record.actor, record.run_id, record.tool, detail, record.hash)
        return [record.seq, record.time, *map(as_text, texts)]

    yield header("seq", "time", "type", "actor_name", "actor", "run_id", "tool", "detail", "hash")
    rest = records = records.order_by("seq")
    try:
        while batch := proved(own_tenant(), rest[:AT_ONCE]):
            yield lines(map(cells, batch))
            rest = records.filter(seq__gt=batch[-1].seq)
    except BrokenChain as broken:
        yield lines([[f"This file is incomplete, because the audit record is broken. {broken}"]])
