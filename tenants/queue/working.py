"""The one Celery task. It takes whichever job's turn it is, and sees it through outages and shutdowns."""

import logging
import threading
import time
from collections.abc import Callable

from celery import shared_task
from django.conf import settings
from django.db import connection

from tenants.log_context import logging_as
from tenants.outages import disk_is_full, is_outage, release_connection
from tenants.queue import at_work, leases
from tenants.queue.bell import WORK_TASK, ring
from tenants.queue.claiming import claim, claimable
from tenants.queue.jobs import waiting
from tenants.queue.leases import Lease, LeaseLost, Postponed
from tenants.scoping import across_tenants, tenant_scope

Handler = Callable[[Lease], None]
MOST_SETBACKS = 20
MOST_RINGS = 20
LONGEST_PAUSE = 10

logger = logging.getLogger(__name__)
draining = threading.Event()
_handlers: dict[str, Handler] = {}
_claiming = threading.Lock()


def handles(kind: str) -> Callable[[Handler], Handler]:
    """A handler may be cut off anywhere and called again, here or elsewhere. Once it returns, its job is done."""

    def register(handler: Handler) -> Handler:
        _handlers[kind] = handler
        return handler

    return register


def _room() -> int:
    return 0 if draining.is_set() or disk_is_full() else settings.WORKER_JOBS - len(leases.held)


@shared_task(name=WORK_TASK)
def work() -> None:
    at_work.set(True)
    while lease := _take():
        with logging_as(tenant_id=lease.job.tenant_id):
            try:
                with tenant_scope(lease.job.tenant_id):
                    _see_through(lease)
            except Exception:  # the lease lapses, and that counts as a loss
                logger.exception("The %s job for %s failed", lease.job.kind, lease.job.subject_id)
            finally:
                leases.held.discard(lease)
                release_connection()


def _take() -> Lease | None:
    try:
        connection.ensure_connection()  # or each claim in turn would queue for one behind every run
        with _claiming:
            if _room() <= 0 or (job := claim(list(_handlers))) is None:
                return None
            leases.held.add(lease := Lease(job))
            return lease
    except Exception as error:
        if is_outage(error):
            return None
        raise
    finally:
        release_connection()


def _see_through(lease: Lease) -> None:
    while not lease.lost:
        try:
            try:
                _handlers[lease.job.kind](lease)
            except Postponed as later:
                lease.give_back(later.seconds)
            else:
                lease.finish()
            return
        except LeaseLost:
            return
        except Exception as error:
            if not is_outage(error) or lease.setbacks >= MOST_SETBACKS:
                raise
            logger.warning("The %s job for %s waits out a fault: %s", lease.job.kind, lease.job.subject_id, error)
        release_connection()
        time.sleep(min(0.5 * 2**lease.setbacks, LONGEST_PAUSE))
        lease.setbacks += 1
        while disk_is_full() and not lease.lost:
            time.sleep(1)


def ring_for_waiting() -> None:
    """Makes good any ring that was lost, or that went to a worker with no room."""
    if (room := min(_room(), MOST_RINGS)) > 0:
        with across_tenants():
            if waiting().exists():  # far cheaper to ask, and an idle worker asks each second
                ring(claimable().filter(kind__in=_handlers)[:room].count())


def drain(seconds: float) -> None:
    """Handlers hand over at their next step. What is still held after `seconds` is taken from them."""
    draining.set()
    deadline = time.monotonic() + seconds
    for lease in leases.held.copy():
        lease.stirred.set()
    while (leases.held or _claiming.locked()) and time.monotonic() < deadline:
        time.sleep(0.02)
    for lease in leases.held.copy():
        with tenant_scope(lease.job.tenant_id):
            lease.give_back()
