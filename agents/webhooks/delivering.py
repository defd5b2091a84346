"""Sends a webhook's messages, one at a time. One that fails holds up the next only if the receiver is overloaded."""

import random
import time
from datetime import datetime, timedelta
from typing import Any

import httpx2
from django.db import transaction
from django.utils import timezone

from agents.webhooks.announcing import WEBHOOK_JOB
from agents.webhooks.models import Delivery, Webhook
from audit.verifier.leaf import format_time
from tenants import webhooks
from tenants.alerts import raise_alert
from tenants.problems import Problem
from tenants.queue.leases import Lease
from tenants.queue.working import handles
from tenants.queue.working_off import each_due
from tenants.recording import record
from tenants.retrying import retry_after
from tenants.scoping import across_tenants

WAITS = (5, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)  # the specification's schedule
OVERLOADED = (429, 502, 503, 504)
SECONDS = 15
MOST_LOGGED = 30
KEPT_FOR = timedelta(days=30)
Status = Delivery.Status


@handles(WEBHOOK_JOB)
def deliver(lease: Lease) -> None:
    pending = Delivery.objects.filter(webhook=lease.job.subject_id, webhook__enabled=True, status=Status.PENDING)
    for delivery in each_due(
        lease, pending.select_related("webhook__secret", "webhook__old_secret").order_by("due_at")
    ):
        _note(delivery, *_send(delivery))


def _send(delivery: Delivery) -> tuple[dict[str, Any], float]:
    """Also returns how long it was asked to wait."""
    hook, began, now = delivery.webhook, time.monotonic(), timezone.now()
    status, problem, asked = None, None, 0.0
    try:
        answer = webhooks.tell(hook.url, webhooks.secrets_in_force(hook), delivery.id, delivery.body, SECONDS)
        status, asked = answer.status_code, retry_after(answer.headers) or 0
        if not answer.is_success:
            problem = webhooks.refusal(status)
    except httpx2.RequestError as error:
        problem = webhooks.silence(error)
    except Problem as refusal:
        problem = refusal.as_failure(lambda text: text[:300])
    took = round((time.monotonic() - began) * 1000)
    return {"time": format_time(now), "http_status": status, "problem": problem, "milliseconds": took}, asked


@transaction.atomic
def _note(delivery: Delivery, attempt: dict[str, Any], asked: float) -> None:
    hook, now, gone = delivery.webhook, timezone.now(), attempt["http_status"] == 410
    last = bool(attempt["problem"]) and (gone or delivery.event == "ping" or delivery.failures >= len(WAITS))
    since = (hook.failing_since or now) if attempt["problem"] else None
    if gone:
        record("webhook:disable", {"webhook_id": hook.id, "reason": attempt["problem"]["detail"]}, actor=None)
    if gone or (last and delivery.event != "ping"):
        advice = "It is turned off." if gone else "Its log, under Integrations, can send it again."
        cause = attempt["problem"]["detail"]
        message = f"The webhook at {httpx2.URL(hook.url).host} did not take a message. {cause} {advice}"
        raise_alert("webhook", message, key=f"webhook:{hook.id}:{gone}:{since}")
    Webhook.objects.filter(pk=hook.pk).update(failing_since=since, **({"enabled": False} if gone else {}))
    Delivery.objects.filter(pk=delivery.pk).update(
        attempts=[*delivery.attempts, attempt][-MOST_LOGGED:],
        failures=delivery.failures + bool(attempt["problem"]),
        status=Status.FAILED if last else Status.PENDING if attempt["problem"] else Status.DELIVERED,
        due_at=_next_time(delivery.failures, asked) if attempt["problem"] and not last else None,
    )
    if attempt["http_status"] in OVERLOADED:
        quiet_until = _next_time(0, asked)
        Delivery.objects.filter(webhook=hook, status=Status.PENDING, due_at__lt=quiet_until).update(due_at=quiet_until)


def _next_time(failures: int, asked: float) -> datetime:
    seconds = max(WAITS[failures] * random.uniform(1, 1.1), min(asked, WAITS[-1]))
    return timezone.now() + timedelta(seconds=seconds)


def forget_old() -> None:
    with across_tenants():
        Delivery.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
