"""Invitation links. A username alone opens no tenant, since another tenant may have claimed it first."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from tenants.access import active_members
from tenants.accounts.links import can_mail_links
from tenants.accounts.passwords import check_strength
from tenants.mail import send_mail
from tenants.members import check_rank
from tenants.models import Member, User
from tenants.problems import Conflict, NotFound
from tenants.recording import record
from tenants.scoping import across_tenants, tenant_scope
from tenants.throttling import Limit
from tenants.tokens import hash_token

LIFETIME = timedelta(days=7)
INVITATION_MAILS = Limit("invitation mails", most=500, minutes=60)


@transaction.atomic
def invite(member: Member, email: str = "", *, actor: Member) -> str | None:
    """Makes a link that works once, and voids the member's earlier one. Returns its path, unless it was mailed.

    A mailed link is shown to nobody else, so that opening it proves the address.
    """
    check_rank(actor, member.role)
    if member.joined and (member.user.takes_password or member.kind == Member.Kind.BOT):
        raise Conflict("already_joined", f"{member.username} has joined already.")
    value, email = secrets.token_urlsafe(32), email if can_mail_links() else ""
    member.invitation_hash, member.invited_at, member.invited_email = hash_token(value), timezone.now(), email
    member.save(update_fields=["invitation_hash", "invited_at", "invited_email"])
    path = f"/invite#{value}"  # a fragment reaches no server's log
    if email:
        INVITATION_MAILS.count(member.tenant_id)
        send_mail(
            [email],
            f"Join {member.tenant.name} on Countersign",
            f"{actor.username} invites you to {member.tenant.name}, as {member.username}, with the role "
            f"{member.role}. Open this link within {LIFETIME.days} days:\n\n{settings.PUBLIC_URL}{path}\n",
        )
    record("member:invite", {"member_id": member.id, **({"email": email} if email else {})}, actor=actor)
    return None if email else path


def takes_password(member: Member) -> bool:
    """Otherwise the invitation is accepted through the tenant's provider."""
    return member.user.takes_password and not member.tenant.sso_required


def find_invited(value: str) -> Member:
    with across_tenants():
        invited = Member.objects.filter(invitation_hash=hash_token(value), invited_at__gt=timezone.now() - LIFETIME)
        member = invited.select_related("user", "tenant").first()
    if member is None:
        raise invitation_expired()
    return member


def has_account(user: User) -> bool:
    """True if the account is someone's already, so that an invitation must not set its password."""
    with across_tenants():
        return user.has_usable_password() or active_members().filter(user=user, joined=True).exists()


def accept_invitation(member: Member, *, new_password: str | None) -> None:
    """With no `new_password`, the caller has checked that of the existing account."""
    user = member.user
    if new_password is not None:
        check_strength(user, new_password)
        user.set_password(new_password)  # slow, so before the lock
    with tenant_scope(member.tenant_id), transaction.atomic():
        # Asked again under the account's lock: another tenant's link may name the same account.
        stored = User.objects.select_for_update(no_key=True).get(pk=user.pk)
        unused = Member.objects.filter(pk=member.pk, invitation_hash=member.invitation_hash)
        if new_password is not None and has_account(stored):
            raise Conflict("account_taken", f"The account {user.username} has just been opened. Reload the page.")
        if not unused.update(joined=True, invitation_hash="", invited_email=""):
            raise invitation_expired()
        if new_password is not None:
            user.email = member.invited_email
            user.save(update_fields=["password", "email"])
        member.joined = True
        record("member:join", {"username": member.username}, actor=member)


def invitation_expired() -> NotFound:
    return NotFound("invitation_expired", "This invitation was used or has expired. Ask for a new link.")
