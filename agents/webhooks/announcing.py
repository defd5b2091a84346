"""Queues messages in the transaction of what they tell. They hold ids, states and links, and no content."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone

from agents.models import Event, Run, Session
from agents.triggers.links import page_url, review_url, session_url
from agents.webhooks.models import Delivery, Webhook
from tenants.queue import jobs
from tenants.webhooks import message

WEBHOOK_JOB = "webhook"
_TELLING = ("session_end", "approval_requested", "change")


def announce(session: Session, events: Sequence[Event]) -> None:
    if not (events := [event for event in events if event.type in _TELLING]):
        return
    # Locked, or one could be removed before its message is committed.
    if not (hooks := list(Webhook.objects.filter(enabled=True).select_for_update(no_key=True).order_by("id"))):
        return
    about = {"session_id": session.id, "repo_id": session.repository_id, "member_id": session.member_id}
    for event in events:
        for type, data in _news(session, event):
            for hook in hooks:
                if type in hook.events:
                    queue(hook, type, {**about, **data}, event.time)


def _news(session: Session, event: Event) -> Iterator[tuple[str, dict[str, Any]]]:
    data = json.loads(event.data)
    if event.type == "approval_requested":
        facts = {name: data[name] for name in ("approval_id", "tool", "approver", "expires_at")}
        yield "approval.waiting", {"run_id": event.run_id, **facts, "url": page_url("/approvals")}
    elif event.type == "change":
        facts = {name: data[name] for name in ("change_id", "commit", "branch")}
        url = page_url(f"/commits/{data['commit']}")
        yield "change.committed", {**facts, "revert": data["action"] == "reverted", "url": url}
    elif not (session.parent_id or Run.objects.filter(pk=event.run_id, only_compacts=True).exists()):
        facts = {name: data[name] for name in ("status", "usage", "cost")}
        facts |= {"error_code": data["error"] and data["error"]["code"], "change_id": session.change_id}
        links = {"url": session_url(session.id), "review_url": review_url(session.change_id)}
        yield "run.finished", {"run_id": event.run_id, **facts, **links}


def queue(hook: Webhook, type: str, data: dict[str, Any], time: datetime) -> Delivery:
    delivery = Delivery.objects.create(webhook=hook, event=type, body=message(type, data, time), due_at=timezone.now())
    jobs.poke(WEBHOOK_JOB, hook.id)
    return delivery
