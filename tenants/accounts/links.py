"""Links that change an account. Each works once, for an hour, and only until the password changes."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from tenants.mail import mail_is_set_up
from tenants.models import AccountLink, Member, User
from tenants.problems import Conflict, NotFound
from tenants.tokens import hash_token

LIFETIME = timedelta(hours=1)


def can_mail_links() -> bool:
    """A mailed link is never built on the Host header, which the caller chooses."""
    return bool(settings.PUBLIC_URL) and mail_is_set_up()


def require_mail() -> None:
    if not can_mail_links():
        raise Conflict(
            "no_mail", "This server mails no links. The operator sets COUNTERSIGN_EMAIL_URL and COUNTERSIGN_PUBLIC_URL."
        )


def make_link(user: User, purpose: AccountLink.Purpose, *, email: str = "", given_to: Member | None = None) -> str:
    """Returns its path. The secret is in the fragment, which reaches no server's log."""
    AccountLink.objects.filter(user=user, expires_at__lte=timezone.now()).delete()
    value = secrets.token_urlsafe(32)
    AccountLink.objects.create(
        hash=hash_token(value),
        user=user,
        purpose=purpose,
        email=email,
        given_to=given_to,
        login_hash=user.get_session_auth_hash(),
        expires_at=timezone.now() + LIFETIME,
    )
    return f"/{purpose}#{value}"


def links_of(user: User, purpose: AccountLink.Purpose) -> QuerySet[AccountLink]:
    return AccountLink.objects.filter(user=user, purpose=purpose, expires_at__gt=timezone.now())


def find_link(value: str, purpose: AccountLink.Purpose) -> AccountLink:
    links = AccountLink.objects.filter(hash=hash_token(value), purpose=purpose, expires_at__gt=timezone.now())
    link = links.select_related("user", "given_to").first()
    if link is None or link.login_hash != link.user.get_session_auth_hash():
        raise link_expired()
    return link


def spend_link(link: AccountLink) -> None:
    """In the transaction of what it does. It voids the account's other links."""
    stored = User.objects.select_for_update(no_key=True).get(pk=link.user_id)
    if link.login_hash != stored.get_session_auth_hash() or not AccountLink.objects.filter(pk=link.pk).exists():
        raise link_expired()
    AccountLink.objects.filter(user=stored).delete()


def link_expired() -> NotFound:
    return NotFound("link_expired", "This link was used or has expired. Ask for a new one.")
