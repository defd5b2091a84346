"""Mail by the operator's SMTP server. A letter is stored with what caused it, and a job sends it at least once."""

import json
import logging
import smtplib
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.db import transaction
from django.utils import timezone
from django_scopes import ScopeError

from tenants.models import Letter, Tenant
from tenants.outages import release_connection
from tenants.problems import Problem
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import handles
from tenants.retrying import backing_off
from tenants.scoping import current_tenant, tenant_scope
from tenants.vault import seal, unseal

MAIL_JOB = "mail"
PATIENCE_SECONDS = 20
LIFETIME = timedelta(days=1)
LONGEST_SUBJECT = 200

logger = logging.getLogger(__name__)


def mail_is_set_up() -> bool:
    return settings.MAIL_SERVER is not None


def send_mail(to: Sequence[str], subject: str, body: str) -> None:
    """Plain text, one letter an address. Joins the caller's transaction, and does nothing if mail is not set up."""
    if not mail_is_set_up():
        return
    subject = " ".join(subject.split())[:LONGEST_SUBJECT]
    with transaction.atomic(), tenant_scope(_queueing_tenant()):
        for address in dict.fromkeys(filter(None, to)):
            letter = Letter.objects.create(sealed=seal(json.dumps([address, subject, body])))
            jobs.add(MAIL_JOB, letter.id)


def _queueing_tenant() -> str:
    """A job takes its turn as some tenant's, and mail about an account, such as a password reset, is no tenant's."""
    with suppress(ScopeError):
        if tenant_id := current_tenant():
            return tenant_id
    return Tenant.objects.earliest("created_at").id


@handles(MAIL_JOB)
def deliver(lease: Lease) -> None:
    if (letter := Letter.objects.filter(pk=lease.job.subject_id).first()) is None:
        return
    release_connection()
    try:
        if mail_is_set_up() and not lease.exhausted:
            _send(letter)
    except (OSError, ValueError, Problem) as error:
        age = timezone.now() - letter.created_at
        cause = f"{type(error).__name__} {getattr(error, 'smtp_code', '')}".strip()  # its text may quote an address
        if _may_pass(error) and age < LIFETIME:
            logger.warning("A letter could not be sent, and will be tried again: %s", cause)
            raise Postponed(backing_off(letter.created_at)) from None
        logger.error("A letter could not be sent, and is given up: %s", cause)
    letter.delete()


def _send(letter: Letter) -> None:
    address, subject, body = json.loads(unseal(letter.sealed))
    assert settings.MAIL_SERVER
    options = dict(settings.MAIL_SERVER)
    sender = options.pop("sender")
    # The same id on each try lets a mailbox drop a letter that came twice.
    headers = {"Message-ID": f"<{letter.id}@{sender.rpartition('@')[2]}>", "Auto-Submitted": "auto-generated"}
    message = EmailMessage(subject, body, f"Countersign <{sender}>", [address], headers=headers)
    EmailBackend(**options, timeout=PATIENCE_SECONDS).send_messages([message])


def _may_pass(error: Exception) -> bool:
    """A refused login or sender may, since the operator can mend it. A refused address or text will not."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code < 500 for code, _ in error.recipients.values())
    if isinstance(error, smtplib.SMTPDataError):
        return error.smtp_code < 500
    return isinstance(error, OSError)
