"""Who the caller is, which tenant they are in, and how they join one."""

from typing import Any

from allauth.account.adapter import get_adapter
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tenants import invitations
from tenants.access import PERMISSIONS, may
from tenants.accounts.links import can_mail_links
from tenants.accounts.memberships import memberships
from tenants.accounts.second_factor import check_code
from tenants.api.base import Fields, OpenView, TenantView, parse
from tenants.api.members import MemberSerializer
from tenants.authentication import way_in
from tenants.logins import TENANT_KEY, sso_required
from tenants.models import Member, Role, Tenant
from tenants.problems import Invalid, NotFound
from tenants.sso.providers import has_provider


class TenantSerializer(serializers.ModelSerializer[Tenant]):
    class Meta:
        model = Tenant
        fields = read_only_fields = ["id", "slug", "name", "sso_required"]


class MeSerializer(Fields):
    member = MemberSerializer()
    tenant = TenantSerializer()
    tenants = TenantSerializer(many=True)
    permissions = serializers.ListField(child=serializers.ChoiceField(PERMISSIONS[Role.OWNER]))
    login = serializers.ChoiceField(["password", "sso", "token"])
    mail = serializers.BooleanField(help_text="Whether the server can mail links.")
    has_provider = serializers.BooleanField(help_text="Whether this tenant has single sign-on.")


def _describe(member: Member, members: list[Member], login: str) -> Response:
    me = {
        "member": member,
        "tenant": member.tenant,
        "tenants": [each.tenant for each in members],
        "permissions": [each for each in PERMISSIONS[member.role] if may(member, each)],
        "login": login,
        "mail": can_mail_links(),
        "has_provider": has_provider(member.tenant),
    }
    return Response(MeSerializer(me).data)


class IdentityView(TenantView):
    needs = "use"

    def reachable(self) -> list[Member]:
        """A token or a provider's login belongs to one tenant, and says nothing of its holder's others."""
        return memberships(self.member.user) if way_in(self.request) == "password" else [self.member]


class Me(IdentityView):
    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        return _describe(self.member, self.reachable(), way_in(request))


class TenantChoiceSerializer(Fields):
    tenant_id = serializers.CharField()


class SwitchTenant(IdentityView):
    @extend_schema(request=TenantChoiceSerializer, responses=MeSerializer)
    def post(self, request: Request) -> Response:
        """Moves this browser's login to another of the person's tenants."""
        chosen, members = parse(TenantChoiceSerializer, request.data)["tenant_id"], self.reachable()
        member = next((member for member in members if member.tenant_id == chosen), None)
        if member is None:
            raise NotFound("not_found", "You are not a member of a tenant with that id.")
        if member.tenant.sso_required and way_in(request) == "password":
            raise sso_required(member.tenant)
        if way_in(request) == "password":
            request.session[TENANT_KEY] = chosen
        return _describe(member, members, way_in(request))


class InvitationTokenSerializer(Fields):
    token = serializers.CharField(max_length=100)


class AcceptanceSerializer(InvitationTokenSerializer):
    password = serializers.CharField(max_length=1000, trim_whitespace=False)
    code = serializers.CharField(max_length=100, allow_blank=True, default="", help_text="Of the second factor.")


class InvitationSerializer(Fields):
    username = serializers.CharField()
    tenant_name = serializers.CharField()
    role = serializers.ChoiceField(Role.choices)
    has_account = serializers.BooleanField(help_text="If so, accepting takes that account's password.")
    by_password = serializers.BooleanField(help_text="Whether it can be accepted with a password.")
    sso_tenant = serializers.CharField(allow_null=True, help_text="The slug to start with, if there is a provider.")


class InvitationPreview(OpenView):
    @extend_schema(request=InvitationTokenSerializer, responses=InvitationSerializer)
    def post(self, request: Request) -> Response:
        member = invitations.find_invited(parse(InvitationTokenSerializer, request.data)["token"])
        invitation: dict[str, Any] = {
            "username": member.username,
            "tenant_name": member.tenant.name,
            "role": member.role,
            "has_account": invitations.has_account(member.user),
            "by_password": invitations.takes_password(member),
            "sso_tenant": member.tenant.slug if has_provider(member.tenant) else None,
        }
        return Response(invitation)


class InvitationAccept(OpenView):
    @extend_schema(request=AcceptanceSerializer, responses=MeSerializer)
    def post(self, request: Request) -> Response:
        """Joins the tenant and logs in."""
        browser, body = self.browser(), parse(AcceptanceSerializer, request.data)
        member, adapter = invitations.find_invited(body["token"]), get_adapter()
        if not invitations.takes_password(member):
            raise sso_required(member.tenant)
        if existing := invitations.has_account(member.user):
            if adapter.authenticate(browser, username=member.username, password=body["password"]) != member.user:
                raise Invalid(
                    "wrong_password",
                    f"That is not the password of {member.username}. "
                    "If the account is not yours, ask to be invited under another username.",
                )
            check_code(member.user, body["code"])
        invitations.accept_invitation(member, new_password=None if existing else body["password"])
        adapter.login(browser, member.user)
        request.session[TENANT_KEY] = member.tenant_id
        return _describe(member, memberships(member.user), "password")
