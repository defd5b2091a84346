"""A host's deliveries: checked and stored in the request, and acted on by a worker."""

import json
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from agents.triggers import arrivals, linking
from agents.triggers.automations.pushes import look_soon
from agents.triggers.hosts import conversing, fixing, replying
from agents.triggers.models import Arrival
from changes.hosts import pulls, setting
from changes.hosts.base import Headers
from changes.hosts.clients import CLIENTS, client_for
from changes.hosts.facts import EVENT, MISSHAPEN, Closed, Commented, Ignored, Labelled, PipelineFailed, Pushed
from changes.hosts.models import GitHost, Tie
from changes.hosts.ties import remove_hook, tie_of
from changes.hosts.wire import passes, pause_after
from changes.repositories import SYNC_JOB
from tenants.models import Member
from tenants.problems import Conflict, Invalid, NotFound, Problem, Unauthenticated
from tenants.queue import jobs
from tenants.queue.leases import Postponed
from tenants.scoping import across_tenants, tenant_scope
from tenants.vault import reveal

SOURCE_KIND = "git_host"
OLDEST = timedelta(days=7)  # well within the time for which a delivery's key is kept
MOST_HOOKS_REMOVED = 100
_TAKEN_UP = "Another delivery has told of this already."


def accept(host_id: str, repository_id: str, headers: Headers, body: bytes) -> bool:
    """False for a repeat. The key is the body, since no host signs its delivery's id on every version."""
    with across_tenants():
        tie = Tie.objects.select_related("host", "secret").filter(host=host_id, repository=repository_id).first()
    if tie is None:
        raise NotFound("not_found", "No repository takes deliveries here. Remove this webhook from the host.")
    with tenant_scope(tie.tenant_id):
        client, secret = CLIENTS[tie.host.kind], reveal(tie.secret)
        if not (secret and client.is_signed(secret, headers, body)):
            _note_forgery(tie)
            raise Unauthenticated("bad_signature", "The signature is wrong. Set the repository's webhook up again.")
        if not tie.heard:
            Tie.objects.filter(pk=tie.pk, secret=tie.secret_id).update(heard=True)
        try:
            name, event = client.parse(headers, json.loads(body), tie.host.label)
        except (*MISSHAPEN, RecursionError):
            name, event = "", None
        payload = {"repo_id": repository_id, "event": event and event.model_dump(mode="json")}
        return arrivals.receive(SOURCE_KIND, host_id, repository_id.encode() + body, payload, event=name)


def _note_forgery(tie: Tie) -> None:
    now = timezone.now()
    Tie.objects.filter(Q(forged_at=None) | Q(forged_at__lt=now - timedelta(minutes=1)), pk=tie.pk).update(forged_at=now)


@arrivals.handles_arrivals(SOURCE_KIND)
def act_on(arrival: Arrival, payload: Any) -> str | None:
    if payload["event"] is None:
        raise Invalid("invalid_delivery", "It is not JSON as this kind of host sends it. Check its content type.")
    event, tie = EVENT.validate_python(payload["event"]), tie_of(payload["repo_id"])
    if isinstance(event, Ignored):
        return event.reason
    if tie is None or tie.host_id != arrival.source_id:
        return "Its repository is no longer tied to this host."
    if event.remote.id != tie.remote_id:
        raise Conflict("other_repository", f"It tells of {event.remote.path}, but came to the webhook of {tie.path}.")
    if isinstance(event, Pushed):
        with arrivals.settling(arrival, f"The mirror of {tie.path} is refreshed."):
            jobs.poke(SYNC_JOB, tie.repository_id)
            look_soon(tie.repository_id)
        return None
    if event.time < arrival.created_at - OLDEST:
        raise Conflict("delivery_too_old", f"It tells of something that happened over {OLDEST.days} days ago.")
    if event.remote.path != tie.path:  # it was renamed
        tie.path = event.remote.path
        Tie.objects.filter(pk=tie.pk).update(path=tie.path)
    if isinstance(event, Closed):
        return _note_closed(arrival, event, tie)
    try:
        return _take_up(arrival, event, tie)
    except Problem as problem:
        if passes(problem):
            waited = (timezone.now() - arrival.created_at).total_seconds()
            raise Postponed(max(pause_after(problem, 1), min(waited / 2, 600))) from None
        raise


def _note_closed(arrival: Arrival, event: Closed, tie: Tie) -> str | None:
    if not (known := pulls.numbered(tie, event.number)).exists():
        return "Nothing was committed to that pull request from here."
    with arrivals.settling(arrival, f"Pull request {event.number} is {'closed' if event.closed else 'open again'}."):
        known.update(closed=event.closed)
    return None


def _take_up(arrival: Arrival, told: Labelled | Commented | PipelineFailed, tie: Tie) -> str | None:
    client = client_for(tie.host)
    event = client.complete(tie, told, lambda cause: replying.is_known(tie, cause))
    if not isinstance(event, Labelled | Commented | PipelineFailed):
        return event.reason if isinstance(event, Ignored) else None
    if replying.is_known(tie, event.cause):
        return "That commit has had a fix already." if isinstance(event, PipelineFailed) else _TAKEN_UP
    if isinstance(event, PipelineFailed):
        return fixing.take_up(arrival, event, tie, client)
    try:
        reason = conversing.take_up(arrival, event, tie, client)
    except Problem as problem:
        if not passes(problem):
            conversing.explain_refusal(problem, event, tie, arrival.member)
            _note_found(told, event, tie)
        raise
    _note_found(told, event, tie)
    return reason


def _note_found(told: Labelled | Commented | PipelineFailed, event: Labelled | Commented, tie: Tie) -> None:
    """An act that had to be looked up must not be found again for the next delivery, even if nothing came of it."""
    if not told.cause and not replying.is_known(tie, event.cause):
        replying.note_taken_up(tie, event.cause)


def remove_host(host: GitHost, *, actor: Member) -> None:
    """With its links and its delivery log, and its webhooks for as long as the host removes them."""
    for tie in Tie.objects.filter(host=host).select_related("host__secret")[:MOST_HOOKS_REMOVED]:
        if not remove_hook(tie):
            break
    with transaction.atomic():
        arrivals.forget(host.id)
        linking.forget(host.id)
        setting.remove_host(host, actor=actor)
