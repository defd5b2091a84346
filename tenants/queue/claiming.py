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
from tenants.prepared import Prepared, PreparedWrite, updating
from tenants.queue import leases
from tenants.queue.jobs import waiting
from tenants.scoping import across_tenants

# A job that kills its worker takes its neighbours with it. Late tries keep apart, so that only it runs out of them.
_AT_ONCE_AFTER_LOSSES = {leases.MOST_LOSSES - 2: 16, leases.MOST_LOSSES - 1: 1}


def _running() -> QuerySet[Job]:
    return Job.objects.filter(held_until__isnull=False, member__isnull=False)


def claimable() -> QuerySet[Job]:
    """Across tenants."""
    return _within(*_limits()).all()


def _limits() -> tuple[int, int, tuple[int, ...]]:
    here = Counter(lease.job.losses for lease in leases.held.copy())
    crowded = tuple(losses for losses, most in _AT_ONCE_AFTER_LOSSES.items() if here[losses] >= most)
    return settings.TENANT_RUNS, settings.MEMBER_RUNS, crowded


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


@cache
def _next(kinds: tuple[str, ...], limits: tuple[int, int, tuple[int, ...]]) -> Prepared[Job]:
    jobs = _within(*limits).filter(kind__in=kinds).select_for_update(skip_locked=True, of=["self"])[:1]
    return Prepared(lambda: jobs, across=True)


@cache
def _holding(seconds: int, poked: bool | None) -> PreparedWrite:
    until = leases.expiry(seconds)
    return PreparedWrite(
        lambda id, fence: updating(Job.objects.filter(pk=id), fence=fence, held_until=until, poked=poked), across=True
    )


def claim(kinds: list[str]) -> Job | None:
    with across_tenants():
        while True:
            with transaction.atomic():
                if (job := _next(tuple(kinds), _limits()).first()) is None:
                    return None
                if job.member_id is None or _has_room(job):
                    job.fence += 1
                    job.poked = None if job.poked is None else False
                    _holding(settings.LEASE_SECONDS, job.poked)(job.pk, job.fence)
                    return job


_tenant = Prepared(lambda id: Tenant.objects.select_for_update(no_key=True).filter(pk=id), across=True)
_runners = Prepared(lambda id: _running().filter(tenant=id).values_list("member"), across=True)


def _has_room(job: Job) -> bool:
    """Counts again under the tenant's lock, since another worker may be claiming for it too."""
    tenant, members = _tenant(job.tenant_id)[0], _runners(job.tenant_id)
    own = members.count((str(job.member_id),))
    return len(members) < limit_of(tenant, "tenant_runs") and own < limit_of(tenant, "member_runs")
