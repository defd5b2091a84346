from datetime import datetime, timedelta

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tenants.access import active_members, find, may
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Token
from tenants.token_scopes import SCOPES
from tenants.tokens import create_token, revoke_token


class TokenSerializer(Fields):
    id = serializers.CharField()
    name = serializers.CharField()
    member_id = serializers.CharField()
    prefix = serializers.CharField()
    scopes = serializers.ListField(child=serializers.ChoiceField(list(SCOPES)))
    expires_at = serializers.DateTimeField(allow_null=True)
    last_used_at = serializers.DateTimeField(allow_null=True, help_text="To the minute.")
    created_at = serializers.DateTimeField()


class IssuedTokenSerializer(TokenSerializer):
    token = serializers.CharField(help_text="Shown only this once.")


class NewTokenSerializer(Fields):
    name = serializers.CharField(max_length=100)
    member_id = serializers.CharField(required=False, allow_null=True, help_text="A bot; yourself if left out.")
    scopes = serializers.ListField(
        child=serializers.ChoiceField(list(SCOPES)),
        min_length=1,
        max_length=len(SCOPES),
        default=None,
        allow_null=True,
        help_text="All that the caller has, if left out.",
    )
    expires_at = serializers.DateTimeField(default=None, allow_null=True, help_text="The caller's, if left out.")

    def validate_expires_at(self, expires_at: datetime | None) -> datetime | None:
        if expires_at and not timedelta(0) < expires_at - timezone.now() <= timedelta(days=3653):
            raise serializers.ValidationError("Give a time in the next ten years.", "invalid_expiry")
        return expires_at


class TokenList(TenantView):
    needs = "use"

    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your tokens. An admin sees the whole tenant's."""
        tokens = Token.objects.all()
        mine = tokens if may(self.member, "administer") else tokens.filter(member=self.member)
        return self.page(mine, TokenSerializer)

    @extend_schema(request=NewTokenSerializer, responses={201: IssuedTokenSerializer})
    def post(self, request: Request) -> Response:
        body = parse(NewTokenSerializer, request.data)
        holder = find(active_members(), body.get("member_id") or self.member.id, "member")
        token, value = create_token(
            holder, body["name"], scopes=body["scopes"], expires_at=body["expires_at"], actor=self.member
        )
        return Response({**TokenSerializer(token).data, "token": value}, 201)


class TokenDetail(TenantView):
    needs = "use"

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        revoke_token(find(Token.objects.all(), id, "token"), actor=self.member)
        return Response(status=204)
