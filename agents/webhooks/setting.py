"""What an admin does to a webhook. Its row is locked after the audit chain, as a run's transaction locks it."""

from collections.abc import Mapping
from typing import Any

import httpx2
from django.db import transaction
from django.utils import timezone

from agents.webhooks.announcing import WEBHOOK_JOB, queue
from agents.webhooks.models import Delivery, Webhook
from tenants import caps, egress, webhooks
from tenants.access import find
from tenants.models import Member, Secret
from tenants.problems import Conflict
from tenants.queue import jobs
from tenants.recording import record
from tenants.vault import forget_unused_secrets, seal


def _check(fields: Mapping[str, Any]) -> None:
    if "url" in fields:
        egress.check_url(fields["url"], "A webhook's URL must look like https://host/path. Its calls are signed.")


def _describe(hook: Webhook) -> dict[str, Any]:
    """Without the URL's path, which many receivers treat as a password."""
    host = httpx2.URL(hook.url).netloc.decode()
    return {"webhook_id": hook.id, "url": host, "events": hook.events, "enabled": hook.enabled}


def _locked(hook: Webhook) -> Webhook:
    return find(Webhook.objects.select_for_update(no_key=True), hook.pk, "webhook")


def add_webhook(fields: Mapping[str, Any], *, actor: Member) -> tuple[Webhook, str]:
    """Also returns its signing secret."""
    _check(fields)
    secret = webhooks.new_secret()
    with transaction.atomic():
        hook = Webhook.objects.create(**fields, secret=Secret.objects.create(sealed=seal(secret)))
        record("webhook:create", _describe(hook), actor=actor)
        caps.WEBHOOKS.check(Webhook.objects.count())
    return hook, secret


def update_webhook(hook: Webhook, fields: Mapping[str, Any], *, actor: Member) -> None:
    """Messages that were waiting when it was turned off are sent once it is on again."""
    _check(fields)
    vars(hook).update(fields)
    with transaction.atomic():
        record("webhook:update", {**_describe(hook), "changed": sorted(fields)}, actor=actor)
        Webhook.objects.filter(pk=hook.pk).update(**fields)
        jobs.poke(WEBHOOK_JOB, hook.id)


@transaction.atomic
def rotate_secret(hook: Webhook, keep_old_hours: int, *, actor: Member) -> str:
    record("webhook:rotate", {**_describe(hook), "keep_old_hours": keep_old_hours}, actor=actor)
    secret = webhooks.rotate(hook := _locked(hook), keep_old_hours)
    hook.save()
    return secret


@transaction.atomic
def remove_webhook(hook: Webhook, *, actor: Member) -> None:
    record("webhook:delete", _describe(hook), actor=actor)
    _locked(hook).delete()
    forget_unused_secrets()


@transaction.atomic
def ping(hook: Webhook, *, actor: Member) -> Delivery:
    record("webhook:ping", _describe(hook), actor=actor)
    return queue(_turned_on(_locked(hook)), "ping", {"webhook_id": hook.id}, timezone.now())


@transaction.atomic
def redeliver(delivery: Delivery, *, actor: Member) -> None:
    """With the same id and body, so that a receiver that has it can tell."""
    record("webhook:redeliver", {**_describe(delivery.webhook), "delivery_id": delivery.id}, actor=actor)
    _turned_on(_locked(delivery.webhook))
    Delivery.objects.filter(pk=delivery.pk).update(status=Delivery.Status.PENDING, failures=0, due_at=timezone.now())
    jobs.poke(WEBHOOK_JOB, delivery.webhook_id)


def _turned_on(hook: Webhook) -> Webhook:
    if not hook.enabled:
        raise Conflict("webhook_off", "This webhook is turned off. Turn it on first.")
    return hook
