"""The two ends of a login through a tenant's provider."""

from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from allauth.account.adapter import get_adapter
from django.contrib.auth import get_user
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tenants import invitations
from tenants.access import active_members
from tenants.api.base import Fields, OpenView, parse
from tenants.models import IdentityProvider, Member, User
from tenants.problems import Problem, Unauthenticated
from tenants.scoping import across_tenants, tenant_scope
from tenants.sso import admission, logins
from tenants.sso.claims import read_person
from tenants.sso.providers import no_provider, talk_to
from tenants.throttling import address_of, per_address

if TYPE_CHECKING:
    from tenants.sso.protocol import Provider


class SsoStartSerializer(Fields):
    tenant = serializers.CharField(max_length=50, help_text="Its slug.")
    next = serializers.CharField(max_length=2000, default="/", help_text="The path to end at.")
    link = serializers.BooleanField(default=False, help_text="Link the member who is logged in by password.")
    invitation = serializers.CharField(max_length=100, required=False, help_text="The token of one to accept.")


class SsoRedirectSerializer(Fields):
    url = serializers.CharField()


def _provider_of(slug: str) -> IdentityProvider:
    with across_tenants():
        provider = IdentityProvider.objects.select_related("tenant", "secret").filter(tenant__slug=slug.lower()).first()
    if provider is None:
        raise no_provider()
    return provider


def _member_by_password(request: HttpRequest) -> Member:
    user = get_user(request)  # an open view's `request.user` is nobody
    if isinstance(user, User) and (member := active_members().filter(joined=True, user=user).first()):
        return member
    raise Unauthenticated("not_authenticated", "To link a member, first log in with that member's password.")


class SsoStart(OpenView):
    @extend_schema(request=SsoStartSerializer, responses=SsoRedirectSerializer)
    def post(self, request: Request) -> Response:
        """Gives the provider's URL, for this browser to go to."""
        browser = self.browser()
        body = parse(SsoStartSerializer, request.data)
        per_address("single sign-ons", times=10).count(address_of(browser))
        provider = _provider_of(body["tenant"])
        ours = body["next"].startswith("/") and url_has_allowed_host_and_scheme(body["next"], None)
        data = {"next": body["next"] if ours else "/", "link": False, "invitation": ""}
        with tenant_scope(provider.tenant_id):
            if "invitation" in body:
                data["invitation"] = invitations.find_invited(body["invitation"]).invitation_hash
            elif body["link"]:
                data["link"] = bool(_member_by_password(browser))
        return Response({"url": talk_to(browser, provider).begin(data)})


@require_GET
def callback(request: HttpRequest, slug: str) -> HttpResponse:
    """A person arrives here, so a refusal leads to a page. It is given only the code, and the record the cause."""
    try:
        provider = talk_to(request, _provider_of(slug))
        state = provider.take_state()
        with tenant_scope(provider.stored.tenant_id):
            _log_in(request, provider, state)
    except Problem as refusal:
        return HttpResponseRedirect(f"/sso?{urlencode({'tenant': slug[:50], 'error': refusal.code})}")
    return HttpResponseRedirect(state["data"]["next"])


def _log_in(request: HttpRequest, provider: "Provider", state: dict[str, Any]) -> None:
    stored, data = provider.stored, state["data"]
    attempt = {"address": get_adapter().get_client_ip(request), "issuer": stored.issuer}
    try:
        person = read_person(provider.finish(state), stored.groups_claim)
        attempt |= {"username": person.username, "sub": person.subject}
        linking = _member_by_password(request) if data["link"] else None
        identity = admission.admit(person, stored.revision, linking=linking, invitation_hash=data["invitation"])
    except Problem as refusal:
        logins.record_failure(stored.tenant_id, attempt, refusal)
        raise
    logins.log_in(request, identity, attempt["address"])
