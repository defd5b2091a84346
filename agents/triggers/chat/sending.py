"""Brings an app's messages up to date, one call at a time and within the platform's rates."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from agents.triggers import linking
from agents.triggers.chat.cards import Card
from agents.triggers.chat.interface import Later, Place, Posted
from agents.triggers.chat.models import ChatApp, ChatMessage, ChatThread
from agents.triggers.chat.outbox import SEND_JOB
from agents.triggers.chat.platforms import connect, load_app
from tenants.outages import is_outage
from tenants.problems import Problem
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import handles
from tenants.queue.working_off import each_due, is_due, seconds_to
from tenants.rates import admits
from tenants.vault import tenant_redactor

# Feishu remembers a `uuid` for an hour, so a message is not tried for longer.
TRIED_FOR = timedelta(minutes=55)
NOTICES_KEPT = timedelta(days=2)
# Calls and seconds. Slack, the stricter, takes a post a second in a channel, and 50 updates a minute from an app.
POSTS, UPDATES, ROUTINE_UPDATES = (5, 5), (50, 60), (25, 60)
logger = logging.getLogger(__name__)


@handles(SEND_JOB)
def send_all(lease: Lease) -> None:
    unsent = ChatMessage.objects.filter(app=lease.job.subject_id).exclude(card="")
    for message in each_due(lease, unsent.order_by("routine", "wanted_at")):
        if (app := load_app(message.app_id)) is None:
            return
        if app.quiet_until and app.quiet_until > timezone.now():
            raise Postponed(seconds_to(app.quiet_until))
        _attempt(app, message)
    old = timezone.now() - NOTICES_KEPT
    ChatMessage.objects.filter(app=lease.job.subject_id, session=None, created_at__lt=old).delete()


def _attempt(app: ChatApp, message: ChatMessage) -> None:
    row = ChatMessage.objects.filter(pk=message.pk, digest=message.digest)  # a newer card stays wanted
    if timezone.now() - message.wanted_at > TRIED_FOR or not _reader_is_there(app, message):
        row.update(card="")
    elif not _has_turn(app, message):
        _queued_with(message).update(due_at=timezone.now() + timedelta(seconds=5 if message.routine else 1))
    else:
        try:
            if _deliver(app, message):
                row.update(card="", failures=0, due_at=None)
            _note(app, None)
        except Later as later:
            _note(app, later)
            _put_off(app, message, later.seconds)
        except Problem as problem:
            _note(app, problem)
            row.update(card="")
        except Exception as error:  # one bad message must not hold up the others
            if is_outage(error):
                raise
            logger.exception("Chat message %s could not be sent", message.id)
            _note(app, Problem("internal_error", "The server hit a fault, which is in its log."))
            row.update(card="")


def _reader_is_there(app: ChatApp, message: ChatMessage) -> bool:
    """The account may have been unlinked, or linked to someone else, while the message waited."""
    links = linking.links_in(app.id).filter(external_id=message.user)
    return message.reader_id is None or links.filter(member=message.reader_id).exists()


def _has_turn(app: ChatApp, message: ChatMessage) -> bool:
    if not message.external_id:
        return admits(f"chat-post:{app.id}:{message.user or message.channel}", *POSTS)
    if message.routine and not admits(f"chat-progress:{app.id}", *ROUTINE_UPDATES):
        return False
    return admits(f"chat-update:{app.id}", *UPDATES)


def _queued_with(message: ChatMessage) -> QuerySet[ChatMessage]:
    """Those that wait for the same turn. They are put off together, and so keep their order."""
    unsent = ChatMessage.objects.filter(is_due(), app=message.app_id).exclude(card="")
    if message.external_id:
        return unsent.filter(routine=message.routine).exclude(external_id="")
    return unsent.filter(Q(user=message.user) if message.user else Q(channel=message.channel), external_id="")


def _deliver(app: ChatApp, message: ChatMessage) -> bool:
    """Whether the message now shows its card. One that an earlier try posted may show an older card."""
    client, card = connect(app), Card.model_validate_json(message.card)
    if message.external_id:
        client.update(Posted(message.channel, message.external_id), card)
        return True
    row, thread = ChatMessage.objects.filter(pk=message.pk), ChatThread.objects.filter(pk=message.thread_id, user="")
    row.filter(tried_at=None).update(tried_at=timezone.now())
    place = Place(message.channel, message.root, message.user)
    posted = client.post(place, card, message.id, message.tried_at)
    with transaction.atomic():
        thread.filter(root="").update(root=posted.id)
        row.update(channel=posted.channel, external_id=posted.id)
    return message.tried_at is None


def _put_off(app: ChatApp, message: ChatMessage, quiet_seconds: float) -> None:
    now, row = timezone.now(), ChatMessage.objects.filter(pk=message.pk)
    if quiet_seconds:
        ChatApp.objects.filter(pk=app.pk).update(quiet_until=now + timedelta(seconds=quiet_seconds))
    else:
        row.update(failures=F("failures") + 1, due_at=now + timedelta(seconds=2 ** min(message.failures, 8)))


def _note(app: ChatApp, problem: Problem | None) -> None:
    failure = problem.as_failure(tenant_redactor().text) if problem else None
    if failure != app.problem:
        ChatApp.objects.filter(pk=app.pk).update(problem=failure)
