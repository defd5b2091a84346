"""Creates tenants, and adds, changes and removes their members."""

import re

from django.db import transaction
from django.db.models import QuerySet

from tenants import caps
from tenants.access import active_members
from tenants.models import Identity, IdentityProvider, Member, MemberGrant, Role, Team, Tenant, Token, User
from tenants.problems import Conflict, Forbidden, Invalid
from tenants.proving.keys import create_key
from tenants.recording import record
from tenants.scoping import across_tenants, new_id, tenant_scope

_SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,49}")
_USERNAME = re.compile(r"[\w.@+-]{1,150}", re.ASCII)  # other scripts have look-alikes, and SQLite no case for them


@transaction.atomic
def create_tenant(slug: str, owner: str, name: str = "") -> Member:
    """Returns the owner."""
    if not _SLUG.fullmatch(slug):
        raise Invalid("invalid_slug", "A slug is up to 50 small letters, digits, hyphens and underscores.")
    if Tenant.objects.filter(slug=slug).exists():
        raise Conflict("name_taken", f"A tenant named {slug} exists already. Choose another slug.")
    if _opened_by_invitation(owner):
        raise Conflict(
            "account_not_vouched_for",
            f"The account {owner} was opened through a tenant's invitation, so it may not be the person you mean. "
            f"Name a new username as owner, who can then invite {owner}.",
        )
    tenant = Tenant.objects.create(slug=slug, name=name or slug)
    with tenant_scope(tenant.id):
        record("tenant:create", {"slug": slug, "verifier": create_key().verifier}, actor=None)
        return add_member(owner, Role.OWNER, Member.Kind.PERSON, actor=None)


def _opened_by_invitation(username: str) -> bool:
    """Any admin can claim a free username by inviting it, and must not gain a tenant that is later made for it."""
    with across_tenants():
        joined = Member.objects.filter(user__username__iexact=username[:150], joined=True)
        by_operator = joined.filter(invited_at=None, removed=False)
        return joined.exclude(invited_at=None).exists() and not by_operator.exists()


def _account(username: str) -> User:
    return User.objects.filter(username__iexact=username).first() or User.objects.create_user(username)


@transaction.atomic
def add_member(username: str, role: str, kind: str, *, actor: Member | None) -> Member:
    """A person added by a member joins by accepting an invitation; the operator's word is enough."""
    if not _USERNAME.fullmatch(username):
        raise Invalid("invalid_username", "A username is up to 150 ASCII letters, digits and . @ + - _ signs.")
    check_rank(actor, role)
    if active_members().filter(username__iexact=username).exists():
        raise Conflict("name_taken", f"{username} is a member of this tenant already.")
    bot = kind == Member.Kind.BOT
    user = _account(f"bot:{new_id()}" if bot else username)  # no person's name can hold a colon
    member = Member.objects.create(user=user, username=username, role=role, kind=kind, joined=bot or actor is None)
    record("member:add", {"member_id": member.id, "username": username, "role": role, "kind": kind}, actor=actor)
    caps.MEMBERS.check(active_members().count())
    return member


@transaction.atomic
def change_role(member: Member, role: str, *, actor: Member) -> None:
    check_rank(actor, member.role, role)
    if role != Role.OWNER:
        keep_an_owner(member)
    if role == Role.OWNER and member.role != Role.OWNER:  # an admin may hold the link, and would become an owner
        Member.objects.filter(pk=member.pk).update(invitation_hash="")
    previous, member.role = member.role, role
    member.save(update_fields=["role"])
    record("member:update", {"member_id": member.id, "role": role, "previous_role": previous}, actor=actor)


@transaction.atomic
def remove_member(member: Member, *, actor: Member) -> None:
    check_rank(actor, member.role)
    keep_an_owner(member)
    member.removed, member.invitation_hash = True, ""
    member.save(update_fields=["removed", "invitation_hash"])
    Token.objects.filter(member=member).delete()
    MemberGrant.objects.filter(user=member.user, content_object__tenant=member.tenant_id).delete()
    member.user.groups.remove(*Team.objects.filter(group__user=member.user_id).values_list("group", flat=True))
    record("member:remove", {"member_id": member.id, "username": member.username}, actor=actor)


def check_rank(actor: Member | None, *roles: str) -> None:
    if actor and Role.OWNER in roles and actor.role != Role.OWNER:
        raise Forbidden("owners_only", "Only an owner can add, change or remove an owner.")


def owners() -> QuerySet[Member]:
    """Those who are people. A bot has no login, and its token may be lost."""
    return active_members().filter(role=Role.OWNER, joined=True, kind=Member.Kind.PERSON)


def keep_an_owner(leaving: Member) -> None:
    """One who can log in, by password or through the tenant's provider."""
    held = list(owners().select_for_update(of=["self"], no_key=True).select_related("user").order_by("id"))
    links = Identity.objects.filter(member__in=held, issuer__in=IdentityProvider.objects.values("issuer"))
    linked = set(links.values_list("member", flat=True))
    if [owner for owner in held if owner.user.takes_password or owner.id in linked] == [leaving]:
        raise Conflict("last_owner", "A tenant needs an owner who can log in. Make another person an owner first.")
