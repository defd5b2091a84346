"""API tokens. Only a hash is kept, so a token can be shown once and never again."""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import OperationalError, transaction
from django.utils import timezone

from tenants import caps
from tenants.access import may
from tenants.models import Member, Role, Token
from tenants.problems import Forbidden
from tenants.recording import record
from tenants.token_scopes import with_included


def hash_token(value: str) -> str:
    """A fast hash is enough for 256 random bits."""
    return hashlib.sha256(value.encode()).hexdigest()


@transaction.atomic
def create_token(
    holder: Member,
    name: str,
    *,
    scopes: Sequence[str] | None = None,
    expires_at: datetime | None = None,
    actor: Member | None,
) -> tuple[Token, str]:
    """A token that makes another passes on its scopes and its expiry, which can only be narrowed."""
    if actor and actor != holder:
        if not may(actor, "administer") or holder.kind != Member.Kind.BOT:
            raise Forbidden("token_for_other", "A token can be made for yourself or, by an admin, for a bot.")
        if holder.role == Role.OWNER and actor.role != Role.OWNER:
            raise Forbidden("owners_only", "Only an owner can make a token that acts as an owner.")
    widest = (actor and actor.token) or Token()
    scopes, expires_at = with_included(scopes or widest.scopes), expires_at or widest.expires_at
    outlasts = expires_at and widest.expires_at and expires_at > widest.expires_at
    if outlasts or set(scopes) - set(widest.scopes):
        raise Forbidden("token_too_wide", "A token cannot make one with more scopes or a later expiry than its own.")
    value = f"csk_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(
        member=holder, name=name, prefix=value[:10], hash=hash_token(value), scopes=scopes, expires_at=expires_at
    )
    limits = {"scopes": scopes, "expires_at": expires_at and expires_at.isoformat()}
    record("token:create", {"token_id": token.id, "name": name, "member_id": holder.id, **limits}, actor=actor)
    caps.TOKENS.check(Token.objects.filter(member=holder).count())
    return token, value


def has_expired(token: Token) -> bool:
    return token.expires_at is not None and token.expires_at <= timezone.now()


def note_use(token: Token) -> None:
    """To the minute, so that a busy token costs one write a minute."""
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at >= timedelta(minutes=1):
        with suppress(OperationalError):  # a full disk must not stop a read
            Token.objects.filter(pk=token.pk, last_used_at=token.last_used_at).update(last_used_at=now)


@transaction.atomic
def revoke_token(token: Token, *, actor: Member) -> None:
    if token.member != actor:
        if not may(actor, "administer"):
            raise Forbidden("token_of_other", "Only an admin can revoke another member's token.")
        if token.member.role == Role.OWNER and actor.role != Role.OWNER:
            raise Forbidden("owners_only", "Only an owner can revoke an owner's token.")
    detail = {"token_id": token.id, "name": token.name, "member_id": token.member_id}
    token.delete()
    record("token:revoke", detail, actor=actor)
