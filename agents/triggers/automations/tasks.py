"""A scheduler only tells workers where to look. A worker decides under the automation's lock, so any number may."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

import agents.triggers.automations.webhooks  # noqa: F401 - its handler
from agents.triggers import arrivals
from agents.triggers.automations import health, pushes, schedules
from agents.triggers.automations.models import Automation, Firing
from tenants.problems import NotFound
from tenants.queue import jobs
from tenants.queue.leases import Lease
from tenants.queue.working import handles
from tenants.scoping import across_tenants, tenant_scope

TEND_JOB = "automation"
CHECK_AGAIN = timedelta(minutes=1)


def tick() -> None:
    now = timezone.now()
    with across_tenants():
        due = list(Automation.objects.filter(check_at__lte=now).values_list("tenant", "id", "kind", "repository"))
        ended = Firing.objects.filter(pending=True, run__ended_at__isnull=False)
        to_count = set(ended.values_list("tenant", "automation"))
    for tenant_id, id, kind, repository_id in due:
        with tenant_scope(tenant_id), transaction.atomic():
            if kind == Automation.Kind.PUSH:  # one fetch serves all of the repository's
                rows, job = pushes.watching(repository_id), (pushes.LOOK_JOB, repository_id)
            else:
                rows, job = Automation.objects.filter(pk=id), (TEND_JOB, id)
            if rows.filter(pk=id, check_at__lte=now).exists():
                free = rows.exclude(check_at=None).select_for_update(skip_locked=True, no_key=True)
                if rows.filter(pk__in=list(free.values_list("id", flat=True))).update(check_at=now + CHECK_AGAIN):
                    jobs.poke(*job)
    for tenant_id, id in to_count:
        with tenant_scope(tenant_id):
            jobs.poke(TEND_JOB, id)


@handles(TEND_JOB)
def tend(lease: Lease) -> None:
    with suppress(NotFound):  # it has been deleted
        with health.locked(lease.job.subject_id) as automation:
            health.count_endings(automation)
            if lease.exhausted:
                health.give_up(automation, health.workers_lost())
            if automation.skipped_commit:
                pushes.look_soon(automation.repository_id)
            arrivals.wake(automation.id)
        schedules.fire_if_due(automation)
