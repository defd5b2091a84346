"""A tenant's settings for single sign-on."""

from typing import Any

import httpx2
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tenants.access import active_members, find, not_found
from tenants.api.base import Fields, TenantView, parse, public_url
from tenants.models import IdentityProvider, Team
from tenants.sso import admission, providers
from tenants.sso.claims import MAPPED_ROLES

_ROLES = [role.value for role in MAPPED_ROLES]


class GroupMappingSerializer(Fields):
    group = serializers.CharField(max_length=300)
    role = serializers.ChoiceField(_ROLES, allow_null=True, default=None)
    team_id = serializers.CharField(max_length=24, allow_null=True, default=None)

    def validate(self, mapping: dict[str, Any]) -> dict[str, Any]:
        if not (mapping["role"] or mapping["team_id"]):
            raise serializers.ValidationError(
                f"Give the group {mapping['group']} a role, a team or both.", "invalid_mapping"
            )
        return mapping


class SsoProviderSerializer(Fields):
    issuer = serializers.CharField(max_length=500)
    client_id = serializers.CharField(max_length=300)
    client_secret = serializers.CharField(
        max_length=1000, write_only=True, allow_blank=True, default="", help_text="Left out, the stored one is kept."
    )
    scopes = serializers.ListField(
        child=serializers.RegexField(r"^[!-~]+\Z", max_length=200), max_length=20, default=["profile", "email"]
    )
    groups_claim = serializers.CharField(max_length=200, default="groups")
    mappings = serializers.ListField(child=GroupMappingSerializer(), max_length=500, default=list)
    default_role = serializers.ChoiceField(
        _ROLES, allow_null=True, default=None, help_text="For those whose groups give none. Null refuses them."
    )

    def validate_issuer(self, issuer: str) -> str:
        try:
            url = httpx2.URL(issuer)
        except httpx2.InvalidURL as error:
            raise serializers.ValidationError(str(error), "invalid_issuer") from None
        if not url.host or url.userinfo or url.query or url.fragment:
            raise serializers.ValidationError(
                "Give a URL such as https://login.example.com, with no query or user.", "invalid_issuer"
            )
        return issuer.removesuffix("/.well-known/openid-configuration").rstrip("/")

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        scopes = list(dict.fromkeys(["openid", *fields["scopes"]]))
        return {**fields, "scopes": scopes, "default_role": fields["default_role"] or ""}


class SsoSerializer(Fields):
    provider = SsoProviderSerializer(allow_null=True)
    required = serializers.BooleanField()  # type: ignore[assignment]
    tried = serializers.BooleanField(help_text="An owner has logged in through it, so it can be required.")
    redirect_uri = serializers.CharField(help_text="To register with the provider.")
    login_url = serializers.CharField(help_text="For members to open.")


class SsoRequirementSerializer(Fields):
    required = serializers.BooleanField()  # type: ignore[assignment]


class SsoView(TenantView):
    needs = "administer"

    def describe(self) -> Response:
        provider, tenant = providers.current_provider(), self.member.tenant
        settings = {
            "provider": provider and _shown(provider),
            "required": tenant.sso_required,
            "tried": bool(provider and providers.an_owner_is_linked(provider)),
            "redirect_uri": providers.redirect_uri(self.request._request, tenant),
            "login_url": public_url(self.request, f"/sso?tenant={tenant.slug}"),
        }
        return Response(SsoSerializer(settings).data)


def _shown(provider: IdentityProvider) -> dict[str, Any]:
    """Without the teams that have since been deleted."""
    teams = set(Team.objects.values_list("id", flat=True))
    mappings = [each if each["team_id"] in teams else {**each, "team_id": None} for each in provider.mappings]
    return {
        **{name: getattr(provider, name) for name in providers.RECORDED},
        "mappings": [each for each in mappings if each["role"] or each["team_id"]],
        "default_role": provider.default_role or None,
    }


class Sso(SsoView):
    @extend_schema(responses=SsoSerializer)
    def get(self, request: Request) -> Response:
        return self.describe()

    @extend_schema(request=SsoRequirementSerializer, responses=SsoSerializer)
    def patch(self, request: Request) -> Response:
        """While it is required, a password opens nothing in this tenant. Tokens go on working."""
        required = parse(SsoRequirementSerializer, request.data)["required"]
        providers.require_provider(self.member.tenant, required, actor=self.member)
        return self.describe()


class SsoProvider(SsoView):
    @extend_schema(request=SsoProviderSerializer, responses=SsoSerializer)
    def put(self, request: Request) -> Response:
        """Reads the issuer's discovery document, and saves the provider if that is in order."""
        providers.require_owner(self.member)
        fields = parse(SsoProviderSerializer, request.data)
        named = {mapping["team_id"] for mapping in fields["mappings"]} - {None}
        if Team.objects.filter(pk__in=named).count() != len(named):
            raise not_found("team")
        providers.talk_to(request._request, IdentityProvider(issuer=fields["issuer"])).discover()
        providers.save_provider(fields, fields["client_secret"], actor=self.member)
        return self.describe()

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        providers.remove_provider(actor=self.member)
        return Response(status=204)


class MemberLink(SsoView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Unlinks a member from their login at the provider."""
        admission.unlink(find(active_members(), id, "member"), actor=self.member)
        return Response(status=204)
