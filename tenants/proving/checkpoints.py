"""Signs a tenant's record as it stands: on request, at each commit and on a schedule."""

import logging

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from audit import tree
from audit.models import Head, SignedTree
from audit.reading import BrokenChain
from audit.verifier.links import Fault
from tenants.alerts import raise_alert
from tenants.models import CheckpointHook, Job, Tenant
from tenants.proving import keys
from tenants.queue import jobs
from tenants.scoping import across_tenants, own_tenant, tenant_scope

DELIVERY_JOB = "checkpoint"
logger = logging.getLogger(__name__)


def checkpoint() -> SignedTree:
    """Covers every record that is committed. Raises BrokenChain if they do not go on from the last checkpoint."""
    signed = tree.sign(own_tenant(), keys.signer(), keys.verifiers)
    if CheckpointHook.objects.filter(delivered_size__lt=signed.size).exists():
        deliver_soon()
    return signed


def deliver_soon() -> None:
    if not Job.objects.filter(kind=DELIVERY_JOB).exists():
        jobs.add(DELIVERY_JOB, own_tenant())


def sign_all() -> None:
    """For each tenant whose record has changed, or whose webhook is behind."""
    last = SignedTree.objects.filter(tenant_id=OuterRef("pk")).order_by("-size")
    with across_tenants():
        delivered = CheckpointHook.objects.filter(tenant=OuterRef("pk")).values("delivered_size")
        settled = Head.objects.filter(
            seq=Subquery(last.values("size")[:1]), hash=Subquery(last.values("last_hash")[:1])
        ).filter(seq=Coalesce(Subquery(delivered), "seq"))
        due = list(Tenant.objects.exclude(pk__in=settled.values("pk")).values_list("pk", flat=True))
    for tenant_id in due:
        with tenant_scope(tenant_id):
            try:
                checkpoint()
            except BrokenChain as broken:
                alert_of(broken.fault)


def alert_of(fault: Fault) -> None:
    """Once a day, for as long as it stays broken."""
    logger.error("The audit record of tenant %s is broken. %s", own_tenant(), fault)
    message = f"The audit record is broken. {fault} Compare it with a backup, and with checkpoints kept elsewhere."
    raise_alert("audit", message, key=f"broken:{timezone.now().date()}:{fault.seq}", facts={"first_bad_seq": fault.seq})
