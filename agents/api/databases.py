"""The databases that a tenant's agents may read. Only its admins see or change them."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.trials import TrialSerializer, outcome_of
from agents.sql import setting
from agents.sql.models import Database
from tenants.access import find
from tenants.api.base import Fields, TenantView, parse


def _optional(longest: int, help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(max_length=longest, allow_blank=True, default="", help_text=help_text)


def _ids() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=24), max_length=1000, default=list)


class DatabaseSerializer(Fields):
    id = serializers.CharField(read_only=True)
    name = serializers.SlugField(
        max_length=64,
        help_text="What the agent calls it.",
        error_messages={"invalid": "Use letters, digits, underscores and hyphens."},
    )
    description = _optional(300, "For the model.")
    kind = serializers.ChoiceField(Database.Kind.choices)
    path = _optional(2000, "Of an SQLite file.")
    host = _optional(253)
    port = serializers.IntegerField(min_value=1, max_value=65535, default=5432)
    dbname = _optional(63)
    user = _optional(128)
    password = serializers.CharField(
        max_length=1000,
        allow_blank=True,
        trim_whitespace=False,
        required=False,
        write_only=True,
        help_text="Leave it out to keep the stored one, unless the server, the user or the TLS settings change.",
    )
    tls = serializers.ChoiceField(Database.Tls.choices, default=Database.Tls.VERIFY_FULL)
    ca_certificate = _optional(300_000, "In PEM: the authorities to trust in place of the system's.")
    timeout_seconds = serializers.IntegerField(min_value=1, max_value=120, default=15)
    all_repos = serializers.BooleanField(default=False)
    repo_ids = _ids()
    all_members = serializers.BooleanField(default=False)
    member_ids = _ids()
    team_ids = _ids()


class DatabaseCountsSerializer(Fields):
    tables = serializers.IntegerField(help_text="Tables and views that can be read.")
    writable = serializers.IntegerField(help_text="Tables and sequences that the role itself may change.")


class DatabaseTrialSerializer(TrialSerializer):
    found = DatabaseCountsSerializer(allow_null=True)


class DatabaseView(TenantView):
    needs = "administer"

    def database(self) -> Database:
        return find(Database.objects.all(), self.kwargs["id"], "database")

    def save(self, id: str | None) -> dict[str, Any]:
        body = parse(DatabaseSerializer, self.request.data)
        password = body.pop("password", "")
        return setting.describe_databases([setting.save_database(id, body, password, actor=self.member)])[0]


class DatabaseList(DatabaseView):
    @extend_schema(responses=DatabaseSerializer(many=True))
    def get(self, request: Request) -> Response:
        page = self.paginate_queryset(Database.objects.all()) or ()
        return self.get_paginated_response(setting.describe_databases(page))

    @extend_schema(request=DatabaseSerializer, responses={201: DatabaseSerializer})
    def post(self, request: Request) -> Response:
        return Response(self.save(None), 201)


class DatabaseDetail(DatabaseView):
    @extend_schema(request=DatabaseSerializer, responses=DatabaseSerializer)
    def put(self, request: Request, id: str) -> Response:
        return Response(self.save(self.database().id))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        setting.delete_database(self.database(), actor=self.member)
        return Response(status=204)


class DatabaseTest(DatabaseView):
    @extend_schema(request=None, responses=DatabaseTrialSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Connects as an agent would."""
        database = self.database()
        return outcome_of(lambda: setting.try_database(database, actor=self.member))
