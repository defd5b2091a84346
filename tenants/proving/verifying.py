"""Verifies a tenant's whole record in a worker, on request and on a schedule."""

import time
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from audit import checking
from audit.reading import head_of
from tenants.models import Job, Member, Tenant, Verification
from tenants.outages import release_connection
from tenants.proving import keys
from tenants.proving.checkpoints import alert_of
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import draining, handles
from tenants.recording import record
from tenants.scoping import across_tenants, own_tenant, tenant_scope

VERIFY_JOB = "verify"
REPORT_SECONDS = 0.5


def verify(progress: Callable[[int], None] = lambda _: None) -> checking.Verdict:
    return checking.verify(own_tenant(), keys.verifiers, progress)


@transaction.atomic
def start(*, actor: Member | None) -> Verification:
    """One that is under way is not started again."""
    Tenant.objects.select_for_update(no_key=True).get(pk=own_tenant())
    if (last := Verification.objects.first()) and Job.objects.filter(subject_id=last.id).exists():
        return last
    Verification.objects.all().delete()
    verification = Verification.objects.create(member=actor, records=head_of(own_tenant()).seq)
    jobs.add(VERIFY_JOB, verification.id)
    return verification


def start_due() -> None:
    since = timezone.now() - timedelta(hours=settings.VERIFY_HOURS)
    with across_tenants():
        recent = Verification.objects.filter(tenant=OuterRef("pk"), created_at__gt=since)
        due = list(Tenant.objects.filter(~Exists(recent), created_at__lte=since).values_list("pk", flat=True))
    for tenant_id in due:
        with tenant_scope(tenant_id):
            start(actor=None)


@handles(VERIFY_JOB)
def work(lease: Lease) -> None:
    row, reported = Verification.objects.filter(pk=lease.job.subject_id, ended_at=None), time.monotonic()
    if (verification := row.select_related("member").first()) is None:
        return

    def report(checked: int) -> None:
        nonlocal reported
        if draining.is_set():
            raise Postponed
        if time.monotonic() - reported > REPORT_SECONDS:
            row.update(checked=checked)
            release_connection()
            reported = time.monotonic()

    verdict = verify(report)
    fault = verdict.fault
    found = {"checked": verdict.records, "first_bad_seq": fault and fault.seq, "reason": str(fault or "")}
    with transaction.atomic():
        lease.check()
        jobs.remove(VERIFY_JOB, verification.id)
        row.update(**found, ended_at=timezone.now())
        record("audit:verify", {"ok": fault is None, **found}, actor=verification.member)
        if fault:
            alert_of(fault)
