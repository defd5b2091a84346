"""Finds or makes the member whom a provider vouches for, and gives them their groups' role and teams."""

from django.db import transaction

from tenants import caps
from tenants.access import active_members
from tenants.invitations import invitation_expired
from tenants.members import check_rank, keep_an_owner
from tenants.models import Identity, IdentityProvider, Member, MemberGrant, Team, User
from tenants.problems import Conflict, Forbidden, Invalid
from tenants.recording import record
from tenants.scoping import new_id
from tenants.sso.claims import Person, role_for
from tenants.sso.providers import locked_provider


@transaction.atomic
def admit(person: Person, revision: str, *, linking: Member | None = None, invitation_hash: str = "") -> Identity:
    """A member who is there already is linked only on their own proof: a password login, or their invitation."""
    provider = locked_provider()
    if provider is None or provider.revision != revision:
        raise Invalid("sso_expired", "The provider's settings have just changed. Start again.")
    known = Identity.objects.filter(issuer=provider.issuer, subject=person.subject).first()
    if invitation_hash:
        identity = _link(_take_invitation(invitation_hash), known, person, provider)
    elif linking:
        identity = _link(linking, known, person, provider)
    else:
        identity = known or _link(_add_member(person, provider), None, person, provider)
    member = active_members().select_for_update(no_key=True).filter(pk=identity.member_id).first()
    if member is None:
        raise Forbidden("sso_removed", "You were removed from this tenant. Ask an admin for an invitation.")
    _follow_role(member, _role(person, provider, member.role))
    _follow_teams(member, person, provider)
    if not member.user.takes_password:  # an account with a password is the person's own, and may open other tenants
        User.objects.filter(pk=member.user_id).update(email=person.email)
    identity.member = member
    return identity


def _role(person: Person, provider: IdentityProvider, held: str | None) -> str:
    if role := role_for(person, provider, held):
        return role
    raise Forbidden("sso_no_role", "None of your groups gives a role in this tenant. Ask an admin.")


def _new_account() -> User:
    """It has no password, and claims no username that another tenant could invite."""
    return User.objects.create_user(f"sso:{new_id()}")


def _add_member(person: Person, provider: IdentityProvider) -> Member:
    role = _role(person, provider, None)
    if active_members().filter(username__iexact=person.username).exists():
        raise Conflict(
            "sso_name_taken",
            f"{person.username} is a member already. If that is you, log in with your password or open your "
            "invitation, and link the two from there.",
        )
    member = Member.objects.create(
        user=_new_account(), username=person.username, role=role, kind=Member.Kind.PERSON, joined=True
    )
    detail = {"member_id": member.id, "username": member.username, "role": role, "kind": member.kind, "by": "provider"}
    record("member:add", detail, actor=member)
    caps.MEMBERS.check(active_members().count())
    return member


def _take_invitation(invitation_hash: str) -> Member:
    member = active_members().select_for_update(no_key=True).filter(invitation_hash=invitation_hash).first()
    if member is None:
        raise invitation_expired()
    if not member.joined:  # the account of that username may be a stranger's, and nothing here proves otherwise
        named, member.user = member.user, _new_account()
        groups = list(Team.objects.filter(group__user=named).values_list("group", flat=True))
        named.groups.remove(*groups)
        member.user.groups.add(*groups)
        MemberGrant.objects.filter(user=named, content_object__tenant=member.tenant_id).update(user=member.user)
        record("member:join", {"username": member.username, "by": "provider"}, actor=member)
    member.joined, member.invitation_hash, member.invited_email = True, "", ""
    member.save()
    Identity.objects.filter(member=member).delete()
    return member


def _link(member: Member, known: Identity | None, person: Person, provider: IdentityProvider) -> Identity:
    if known and known.member_id == member.id:
        return known
    Identity.objects.filter(issuer=provider.issuer, subject=person.subject, member__removed=True).delete()
    mine = Identity.objects.filter(issuer=provider.issuer)
    if mine.filter(subject=person.subject).exists() or mine.filter(member=member).exists():
        raise Conflict(
            "sso_linked_otherwise",
            "This member and this login at the provider are not each other's: one is linked already. "
            "Use the right login, or ask an admin to unlink it.",
        )
    record("sso:link", {"username": member.username, "issuer": provider.issuer, "sub": person.subject}, actor=member)
    return Identity.objects.create(member=member, issuer=provider.issuer, subject=person.subject)


@transaction.atomic
def unlink(member: Member, *, actor: Member) -> None:
    """It ends the member's logins through the provider."""
    check_rank(actor, member.role)
    if member == actor and (member.tenant.sso_required or not member.user.takes_password):
        raise Conflict("own_link", "Unlinking yourself would lock you out. Ask another admin.")
    if not member.user.takes_password:
        keep_an_owner(member)
    if Identity.objects.filter(member=member).delete()[0]:
        record("sso:unlink", {"member_id": member.id, "username": member.username}, actor=actor)


def _follow_role(member: Member, role: str) -> None:
    if role != member.role:
        detail = {"member_id": member.id, "role": role, "previous_role": member.role, "by": "provider"}
        record("member:update", detail, actor=member)
        member.role = role
        member.save(update_fields=["role"])


def _follow_teams(member: Member, person: Person, provider: IdentityProvider) -> None:
    """Only the teams that a mapping names."""
    named = [mapping for mapping in provider.mappings if mapping["team_id"]]
    wanted = {mapping["team_id"] for mapping in named if mapping["group"] in person.groups}
    held = set(member.user.groups.values_list("id", flat=True))
    for team in Team.objects.filter(pk__in=[mapping["team_id"] for mapping in named]).order_by("id"):
        if (joins := team.id in wanted) != (team.group_id in held):
            (member.user.groups.add if joins else member.user.groups.remove)(team.group_id)
            detail = {"team_id": team.id, "name": team.name, "member_id": member.id, "by": "provider"}
            record("team:join" if joins else "team:leave", detail, actor=member)
