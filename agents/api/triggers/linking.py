from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.triggers import linking
from agents.triggers.models import LinkedAccount
from tenants.access import active_members, find, may, require, require_scope
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Member, Role
from tenants.problems import Forbidden


class LinkedAccountSerializer(Fields):
    id = serializers.CharField()
    member_id = serializers.CharField()
    member_name = serializers.CharField(source="member.username")
    source_id = serializers.CharField(help_text="Of the git host or the chat app.")
    source_name = serializers.CharField()
    external_id = serializers.CharField()
    label = serializers.CharField(help_text="Its name there, when it was linked.")  # type: ignore[assignment]
    created_at = serializers.DateTimeField()


class NewLinkCodeSerializer(Fields):
    member_id = serializers.CharField(default=None, allow_null=True, help_text="An admin may name a bot.")


class LinkCodeSerializer(Fields):
    code = serializers.CharField(help_text="Send `link CODE` to the bot, from the account to link. It works once.")
    expires_at = serializers.DateTimeField()


def _links() -> QuerySet[LinkedAccount]:
    return LinkedAccount.objects.filter(member__removed=False).select_related("member")


class LinkedAccountList(TenantView):
    needs = "use"

    @extend_schema(responses=LinkedAccountSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your accounts on git hosts and in chats. Admins get everyone's."""
        own = _links() if may(self.member, "administer") else _links().filter(member=self.member)
        return self.page(own, LinkedAccountSerializer)


class LinkedAccountDetail(TenantView):
    needs = "use"

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        link = find(_links(), id, "linked account")
        if link.member_id != self.member.id:
            require(self.member, "administer")
        linking.unlink(link, actor=self.member)
        return Response(status=204)


class LinkCodes(TenantView):
    needs = "work"

    @extend_schema(request=NewLinkCodeSerializer, responses={201: LinkCodeSerializer})
    def post(self, request: Request) -> Response:
        """A linked account has all of its member's rights, so a token needs the scope `admin` for this."""
        require_scope(self.member, "admin")
        named = parse(NewLinkCodeSerializer, request.data)["member_id"]
        member = find(active_members(), named, "member") if named else self.member
        if member != self.member:
            require(self.member, "own" if member.role == Role.OWNER else "administer")
            if member.kind != Member.Kind.BOT:
                raise Forbidden("link_not_yours", "A person links their own accounts. An admin may only name a bot.")
        code, expires_at = linking.make_code(member, actor=self.member)
        return Response(LinkCodeSerializer({"code": code, "expires_at": expires_at}).data, 201)
