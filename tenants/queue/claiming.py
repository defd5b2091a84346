"""Chooses the job whose turn it is, within what each tenant and member may run at once."""

from collections import Counter
from functools import cache
from typing import Any, cast

from django.conf import settings
from django.db import transaction
from django.db.models import Count, IntegerField, Max, Q, QuerySet
from django.db.models.functions import Least

from tenants.limits import limit_of
from tenants.models import Job, Tenant
from tenants.queue import leases
from tenants.queue.jobs import waiting
from tenants.scoping import across_tenants

# A job that kills its worker takes its neighbours with it. Late tries keep apart, so that only it runs out of them.
_AT_ONCE_AFTER_LOSSES = {leases.MOST_LOSSES - 2: 16, leases.MOST_LOSSES - 1: 1}


def _running() -> QuerySet[Job]:
    return Job.objects.filter(held_until__isnull=False, member__isnull=False)


def claimable() -> QuerySet[Job]:
    """Across tenants."""
    here = Counter(lease.job.losses for lease in leases.held.copy())
    crowded = tuple(losses for losses, most in _AT_ONCE_AFTER_LOSSES.items() if here[losses] >= most)
    return _within(settings.TENANT_RUNS, settings.MEMBER_RUNS, crowded).all()


@cache
def _within(tenant_runs: int, member_runs: int, crowded: tuple[int, ...]) -> QuerySet[Job]:
    """Building this takes longer than running it."""
    tenants, members = _full("tenant", tenant_runs), _full("member", member_runs)
    allowed = Q(member=None) | ~Q(tenant__in=tenants) & ~Q(member__in=members)
    return waiting().filter(allowed).exclude(losses__in=crowded)


def _full(holder: str, ceiling: int) -> QuerySet[Job, Any]:
    """The tenants, or the members, who may start no more."""
    limit = Least(Max(f"tenant__{holder}_runs", default=ceiling), ceiling, output_field=IntegerField())
    full = _running().values(holder).annotate(room=limit - Count("*")).filter(room__lte=0)
    return cast("QuerySet[Job, Any]", full.values(holder))


def claim(kinds: list[str]) -> Job | None:
    with across_tenants():
        while True:
            with transaction.atomic():
                job = claimable().filter(kind__in=kinds).select_for_update(skip_locked=True, of=["self"]).first()
                if job is None:
                    return None
                if job.member_id is None or _has_room(job):
                    job.fence += 1
                    job.poked = None if job.poked is None else False
                    Job.objects.filter(pk=job.pk).update(fence=job.fence, held_until=leases.expiry(), poked=job.poked)
                    return job


def _has_room(job: Job) -> bool:
    """Counts again under the tenant's lock, since another worker may be claiming for it too."""
    tenant = Tenant.objects.select_for_update(no_key=True).get(pk=job.tenant_id)
    members = list(_running().filter(tenant=job.tenant_id).values_list("member", flat=True))
    own = members.count(str(job.member_id))
    return len(members) < limit_of(tenant, "tenant_runs") and own < limit_of(tenant, "member_runs")
