"""A tenant's provider and the switch that requires it. Both are the owners', since a provider can pose as anyone."""

from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.http import HttpRequest

from tenants import vault
from tenants.accounts.memberships import find_account
from tenants.members import add_member, owners
from tenants.models import Identity, IdentityProvider, Member, Role, Secret, Tenant
from tenants.problems import Conflict, Forbidden, Invalid, NotFound
from tenants.recording import record
from tenants.scoping import new_id, tenant_scope
from tenants.site import site_of

if TYPE_CHECKING:
    from tenants.sso.protocol import Provider

RECORDED = ("issuer", "client_id", "scopes", "groups_claim", "mappings", "default_role")


def require_owner(actor: Member) -> None:
    if actor.role != Role.OWNER:
        raise Forbidden("owners_only", "Only an owner can change single sign-on.")


def redirect_uri(request: HttpRequest, tenant: Tenant) -> str:
    """Each tenant has its own, so that one provider's answer is never taken for another's."""
    return f"{site_of(request)}/api/sso/{tenant.slug}/callback"


def talk_to(request: HttpRequest, stored: IdentityProvider) -> "Provider":
    from tenants.sso.protocol import Provider  # noqa: PLC0415 - slow to load, with requests and PyJWT

    return Provider(request, stored)


def current_provider() -> IdentityProvider | None:
    return IdentityProvider.objects.select_related("tenant", "secret").first()


def has_provider(tenant: Tenant) -> bool:
    with tenant_scope(tenant.id):
        return IdentityProvider.objects.exists()


def locked_provider() -> IdentityProvider | None:
    return IdentityProvider.objects.select_for_update().first()


def no_provider() -> NotFound:
    return NotFound("no_provider", "No tenant of that name has single sign-on. Check the name, or use a password.")


def an_owner_is_linked(provider: IdentityProvider) -> bool:
    return Identity.objects.filter(issuer=provider.issuer, member__in=owners()).exists()


def _check_owners_keep_a_way_in(provider: IdentityProvider) -> None:
    if provider.tenant.sso_required:
        raise Conflict("sso_in_force", "Single sign-on is required, so this could lock everyone out. Lift that first.")
    if not any(owner.user.takes_password for owner in owners().select_related("user")):
        raise Conflict("owner_needs_password", "Every owner logs in through this provider. Invite one with a password.")


@transaction.atomic
def save_provider(fields: dict[str, Any], client_secret: str, *, actor: Member) -> IdentityProvider:
    """An empty `client_secret` keeps the stored one. A change of issuer or client ends the provider's logins."""
    require_owner(actor)
    provider = locked_provider() or IdentityProvider()
    moved = (provider.issuer, provider.client_id) != (fields["issuer"], fields["client_id"])
    if moved and not client_secret:  # or the stored one could be sent to any host
        raise Invalid("secret_needed", "Give the client secret. A stored one is not sent to another issuer or client.")
    if moved and provider.issuer:
        _check_owners_keep_a_way_in(provider)
        Identity.objects.update(login_key=new_id())
    for name in RECORDED:
        setattr(provider, name, fields[name])
    if client_secret:
        provider.secret = vault.replace_secret(provider.secret, client_secret)
    provider.revision = new_id()
    provider.save()
    record("sso:update", {**{name: fields[name] for name in RECORDED}, "new_secret": bool(client_secret)}, actor=actor)
    return provider


@transaction.atomic
def remove_provider(*, actor: Member) -> None:
    """Members stay linked to their issuer, in case it comes back."""
    require_owner(actor)
    if (provider := locked_provider()) is None:
        raise no_provider()
    _check_owners_keep_a_way_in(provider)
    Identity.objects.update(login_key=new_id())
    provider.delete()
    Secret.objects.filter(pk=provider.secret_id).delete()
    record("sso:delete", {"issuer": provider.issuer}, actor=actor)


@transaction.atomic
def require_provider(tenant: Tenant, required: bool, *, actor: Member | None) -> None:
    if actor:
        require_owner(actor)
    provider = locked_provider()
    if required and not (provider and an_owner_is_linked(provider)):
        raise Conflict("sso_untried", "An owner must first log in through the provider, to show that it works.")
    tenant.sso_required = required
    tenant.save(update_fields=["sso_required"])
    record("sso:require", {"required": required}, actor=actor)


@transaction.atomic
def unlock_tenant(slug: str, new_owner: str) -> None:
    """For the operator. An account that exists is not made an owner, since any admin can claim a free username."""
    if (tenant := Tenant.objects.filter(slug=slug).first()) is None:
        raise NotFound("not_found", f"There is no tenant named {slug}.")
    if new_owner and find_account(new_owner):
        raise Conflict("name_taken", f"The account {new_owner} exists already. Name a new username as owner.")
    with tenant_scope(tenant.id):
        require_provider(tenant, False, actor=None)
        if new_owner:
            add_member(new_owner, Role.OWNER, Member.Kind.PERSON, actor=None)
