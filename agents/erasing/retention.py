"""Erases content once it is older than the tenant keeps it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from agents.erasing.holding import held_sessions, of_sessions
from agents.erasing.removing import Order, erase_records, erase_session, overwrite_old_pages
from agents.memory.keeping import expire_memories
from agents.models import Session
from audit.erasing import erasable
from audit.reading import BrokenChain
from audit.verifier.leaf import format_time
from tenants.models import Hold, Job, Member, Tenant
from tenants.problems import Conflict, NotFound
from tenants.proving.checkpoints import alert_of
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import draining, handles
from tenants.recording import record
from tenants.scoping import own_tenant, tenant_scope

EXPIRE_JOB = "expire"


@transaction.atomic
def set_retention(days: int | None, *, actor: Member) -> None:
    Tenant.objects.filter(pk=own_tenant()).update(retention_days=days)
    record("retention:update", {"days": days}, actor=actor)


def expire_all() -> None:
    for tenant_id in list(Tenant.objects.exclude(retention_days=None).values_list("pk", flat=True)):
        with tenant_scope(tenant_id):
            if not Job.objects.filter(kind=EXPIRE_JOB).exists():
                jobs.add(EXPIRE_JOB, tenant_id)


@handles(EXPIRE_JOB)
def work(lease: Lease) -> None:
    tenant = Tenant.objects.filter(pk=own_tenant())
    days = tenant.get().retention_days
    if days is None or Hold.objects.filter(member=None, session_id="").exists():
        return
    try:
        for _ in _expire(days):
            lease.check()
            if draining.is_set() or tenant.get().retention_days != days:
                raise Postponed
    except BrokenChain as broken:
        alert_of(broken.fault)
    overwrite_old_pages()


def _expire(days: int) -> Iterator[int]:
    """A session goes whole, by its last event. A record that belongs to none goes by its own time."""
    order, cutoff = Order(None, {"retention_days": days}), timezone.now() - timedelta(days=days)
    kept = Session.objects.filter(erased=False)
    due = kept.filter(updated_at__lt=cutoff, busy=False).exclude(pk__in=held_sessions().values("id"))
    due = due.exclude(Q(parent__updated_at__gte=cutoff) | Q(parent__busy=True))  # a subagent's goes with its parent
    for id in list(due.values_list("id", flat=True)):
        with suppress(Conflict, NotFound):  # it is held or in use after all, or has gone
            yield from erase_session(id, order, idle_since=cutoff)
    with suppress(Conflict):
        expire_memories(cutoff)
    stray = erasable(own_tenant()).filter(time__lt=format_time(cutoff))
    for way in (*of_sessions(kept), Q(actor__in=Hold.objects.exclude(member=None).values("member"))):
        stray = stray.exclude(way)
    with suppress(Conflict):
        yield from erase_records(stray, order)
