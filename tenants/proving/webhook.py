"""Sends a tenant's checkpoints to a URL, each with the proof that it extends the one sent before."""

from datetime import timedelta

import httpx2
from django.db import transaction
from django.utils import timezone

from audit import tree
from audit.reading import BrokenChain
from audit.verifier.notes import encode
from tenants import egress, webhooks
from tenants.alerts import raise_alert
from tenants.models import CheckpointHook, Member
from tenants.problems import Failure, Problem
from tenants.proving.checkpoints import DELIVERY_JOB, checkpoint, deliver_soon
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import handles
from tenants.recording import record
from tenants.retrying import backing_off
from tenants.scoping import own_tenant
from tenants.vault import replace_secret, reveal

ALERT_AFTER = timedelta(minutes=15)


@transaction.atomic
def set_hook(url: str, *, actor: Member) -> str:
    """Returns its new signing secret."""
    egress.check_url(url, "A webhook's URL must look like https://host/path. Its calls are signed instead.")
    _forget()
    secret = webhooks.new_secret()
    CheckpointHook.objects.create(url=url, secret_id=replace_secret(None, secret).pk)  # type: ignore[union-attr]
    deliver_soon()
    record("audit:webhook", {"url": url}, actor=actor)
    return secret


@transaction.atomic
def remove_hook(*, actor: Member) -> None:
    if _forget():
        record("audit:webhook", {"url": None}, actor=actor)


def _forget() -> bool:
    jobs.remove(DELIVERY_JOB, own_tenant())
    if hook := CheckpointHook.objects.first():
        hook.secret.delete()  # and the hook with it
    return hook is not None


@handles(DELIVERY_JOB)
def deliver(lease: Lease) -> None:
    if (hook := CheckpointHook.objects.select_related("secret").first()) is None:
        return
    row, now = CheckpointHook.objects.filter(pk=hook.pk), timezone.now()
    try:
        signed = checkpoint()
        if signed.size == hook.delivered_size:
            return
        before = hook.delivered_size
        proof = tree.prove_consistency(signed.tenant_id, before, signed.size) if before else []
        data = {"checkpoint": signed.note, "size": signed.size, "previous_size": before}
        body = webhooks.message("audit.checkpoint", {**data, "proof": list(map(encode, proof))}, signed.time)
        answer = webhooks.tell(hook.url, [reveal(hook.secret)], f"checkpoint_{hook.id}_{signed.size}", body)
        if answer.is_success:
            row.update(delivered_size=signed.size, delivered_at=now, failing_since=None, problem=None)
            return
        problem = webhooks.refusal(answer.status_code)
    except httpx2.RequestError as error:
        problem = webhooks.silence(error)
    except (BrokenChain, Problem) as error:
        problem = Failure(code=error.code, detail=str(error))
    row.update(failing_since=(since := hook.failing_since or now), problem=problem)
    if now - since >= ALERT_AFTER:
        message = f"Checkpoints are not reaching the webhook. {problem['detail']}"
        raise_alert("audit", message, key=f"webhook:{since.timestamp()}")
    raise Postponed(backing_off(since))
