"""Links an outside account to a member, who proves that it is theirs by sending a one-time code from it."""

import re
import secrets
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents.triggers.models import LinkCode, LinkedAccount
from audit.redaction import clean_text
from tenants import caps
from tenants.access import active_members
from tenants.models import Member
from tenants.problems import Conflict, Invalid
from tenants.recording import record
from tenants.tokens import hash_token

VALID_FOR = timedelta(minutes=10)
_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
_COMMAND = re.compile(r"\s*link\s+`?((?:[a-z0-9]{4}-){3}[a-z0-9]{4})`?\s*", re.IGNORECASE | re.ASCII)


def code_in(text: str) -> str | None:
    """If `link CODE` is all that it says."""
    return match[1] if (match := _COMMAND.fullmatch(text)) else None


@transaction.atomic
def make_code(member: Member, *, actor: Member) -> tuple[str, datetime]:
    """It replaces their last. Also returns when it expires."""
    code = "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))
    LinkCode.objects.filter(member=member).delete()
    row = LinkCode.objects.create(member=member, hash=hash_token(code))
    record("link:code", {"member_id": member.id}, actor=actor)
    return code, row.created_at + VALID_FOR


@transaction.atomic
def redeem(code: str, source_id: str, source_name: str, external_id: str, label: str) -> Member:
    fresh = LinkCode.objects.filter(hash=hash_token(code.upper()), created_at__gt=timezone.now() - VALID_FOR)
    member = active_members().filter(pk__in=fresh.values("member")).first()
    if member is None or not fresh.delete()[0]:
        raise Invalid("link_code_unknown", "That code is wrong, used or expired. Make a new one on your Account page.")
    holder = member_for(source_id, external_id)
    if holder and holder != member:  # or a code from someone else would turn this account's words into theirs
        raise Conflict("account_linked", "This account is linked to another member. They or an admin can unlink it.")
    LinkedAccount.objects.filter(source_id=source_id, external_id=external_id).delete()
    names = {"source_name": source_name[:100], "label": clean_text(label)[:255]}
    link = LinkedAccount.objects.create(member=member, source_id=source_id, external_id=external_id, **names)
    record("link:create", _describe(link), actor=member)
    caps.LINKED_ACCOUNTS.check(LinkedAccount.objects.filter(member=member).count())
    return member


@transaction.atomic
def unlink(link: LinkedAccount, *, actor: Member) -> None:
    detail = _describe(link)
    link.delete()
    record("link:delete", detail, actor=actor)


def _describe(link: LinkedAccount) -> dict[str, str]:
    source = {"source_id": link.source_id, "name": link.source_name}
    return {"member_id": link.member_id, **source, "external_id": link.external_id, "label": link.label}


def links_in(source_id: str) -> QuerySet[LinkedAccount]:
    return LinkedAccount.objects.filter(source_id=source_id, member__removed=False)


def member_for(source_id: str, external_id: str) -> Member | None:
    link = links_in(source_id).filter(external_id=external_id).select_related("member__user", "member__tenant").first()
    return link.member if link else None


def forget(source_id: str) -> None:
    """In the transaction that removes the source, or points it at another server, whose ids mean other people."""
    LinkedAccount.objects.filter(source_id=source_id).delete()
