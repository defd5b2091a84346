"""The one change that is ever made to a stored record: its detail and salt are taken away, on the record."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from audit import chain
from audit.models import Record
from audit.reading import proved, records_of, records_with
from audit.redaction import Redactor
from audit.verifier.files import RECEIPT
from audit.verifier.links import ERASURE, as_ranges

_KEPT = (RECEIPT, ERASURE, "erasure:request", "erasure:session", "hold:place", "hold:release")
_OF_WORK = Q(run_id__isnull=False) | Q(subject__isnull=False)
_OF_A_PERSON = Q(type__startswith="auth:") | Q(type__in=("access:deny", "member:invite", "session:list"))


def erasable(tenant_id: str, way: Q | None = None) -> QuerySet[Record]:
    """What people and agents said and did, and where people logged in from. How the tenant was set up always stays."""
    records = records_with(tenant_id, way) if way else records_of(tenant_id)
    return records.filter(_OF_WORK | _OF_A_PERSON, detail__isnull=False).exclude(type__in=_KEPT)


@transaction.atomic
def erase(tenant_id: str, records: Collection[Record], why: Mapping[str, Any], *, actor: str) -> None:
    """They are proved first, or erasing would hide that a detail had been changed."""
    seqs = [record.seq for record in proved(tenant_id, records)]
    erasure = chain.append(tenant_id, ERASURE, {**why, "records": as_ranges(seqs)}, actor=actor, redactor=Redactor())
    records_of(tenant_id).filter(seq__in=seqs).update(detail=None, salt=None, erased_by=erasure.seq)
