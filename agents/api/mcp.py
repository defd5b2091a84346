"""A tenant's MCP servers and their tools. Only its admins see or change them."""

import json
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.mcp import servers
from agents.mcp.listing import MOST_TOOLS
from agents.mcp.models import McpServer, McpTool
from agents.policy.models import Effect
from sandbox.commands import MOST_SECONDS
from tenants.access import find
from tenants.api.base import FailureSerializer, Fields, TenantView, parse


class McpToolChoiceSerializer(Fields):
    name = serializers.CharField(max_length=64, help_text="As models and rules know it.")
    digest = serializers.CharField(max_length=64, help_text="Of its name, description and schema.")
    effect = serializers.ChoiceField(Effect.choices)
    only_reads = serializers.BooleanField(help_text="Then its capability is `fetch`, and otherwise `act`.")


class McpDefinitionSerializer(Fields):
    description = serializers.CharField()
    schema = serializers.DictField()


class McpToolSerializer(McpToolChoiceSerializer):
    remote_name = serializers.CharField()
    state = serializers.ChoiceField(["new", "changed", "reviewed"])
    definition = serializers.SerializerMethodField()
    reviewed = serializers.SerializerMethodField(help_text="What an admin last saw, if it has changed since.")

    @extend_schema_field(McpDefinitionSerializer)
    def get_definition(self, tool: McpTool) -> Any:
        return {"description": tool.description, "schema": json.loads(tool.schema)}

    @extend_schema_field(McpDefinitionSerializer(allow_null=True))
    def get_reviewed(self, tool: McpTool) -> Any:
        if tool.state != "changed":
            return None
        return {"description": tool.reviewed_description, "schema": json.loads(tool.reviewed_schema)}


class McpToolChoicesSerializer(Fields):
    tools = serializers.ListField(child=McpToolChoiceSerializer(), max_length=MOST_TOOLS)


class McpSettingsSerializer(Fields):
    name = serializers.RegexField(
        r"^[a-z][a-z0-9-]*$",
        max_length=24,
        help_text="Lower-case letters, digits and hyphens. It cannot change.",
        error_messages={"invalid": "Use lower-case letters, digits and hyphens, and begin with a letter."},
    )
    url = serializers.CharField(max_length=2000, allow_null=True, default=None, help_text="For streamable HTTP.")
    command = serializers.ListField(
        child=serializers.CharField(max_length=20_000, allow_blank=True, trim_whitespace=False),
        max_length=100,
        allow_null=True,
        default=None,
        help_text="For stdio. It runs in the sandbox.",
    )
    sees_files = serializers.BooleanField(default=False, help_text="The command gets the member's /workspace.")
    enabled = serializers.BooleanField(default=True)
    repo_ids = serializers.ListField(
        child=serializers.CharField(), max_length=1000, allow_null=True, default=None, help_text="Null for all."
    )
    timeout_seconds = serializers.IntegerField(min_value=1, max_value=MOST_SECONDS, default=60, help_text="For a call.")


class McpServerInputSerializer(McpSettingsSerializer):
    credentials = serializers.DictField(
        child=serializers.CharField(max_length=8000, allow_blank=True),
        default=dict,
        help_text="Headers for a URL, or variables for a command. An empty value keeps the stored one.",
    )


class McpServerSerializer(McpSettingsSerializer):
    id = serializers.CharField()
    credential_names = serializers.ListField(child=serializers.CharField())
    checked_at = serializers.DateTimeField(allow_null=True)
    problem = FailureSerializer(allow_null=True, help_text="Why its tools could not be listed then.")
    warnings = serializers.ListField(child=serializers.CharField(), help_text="What was skipped then.")
    tools = McpToolSerializer(many=True)

    def to_representation(self, instance: McpServer) -> dict[str, Any]:
        listing = {
            "checked_at": instance.checked_at,
            "problem": instance.problem,
            "warnings": instance.warnings,
        }
        return super().to_representation({**servers.describe_server(instance), **listing, "tools": instance.tools})


class McpView(TenantView):
    needs = "administer"

    def rows(self) -> QuerySet[McpServer]:
        return McpServer.objects.prefetch_related("credentials", Prefetch("tools", McpTool.objects.filter(listed=True)))

    def show(self, id: str, status: int = 200) -> Response:
        return Response(McpServerSerializer(find(self.rows(), id, "MCP server")).data, status)

    def server(self) -> McpServer:
        return find(McpServer.objects.all(), self.kwargs["id"], "MCP server")

    def save(self, id: str | None) -> str:
        body = parse(McpServerInputSerializer, self.request.data)
        credentials = body.pop("credentials")
        body.update(url=body["url"] or "", command=body["command"] or [], repository_ids=body.pop("repo_ids"))
        return servers.save_server(id, body, credentials, actor=self.member)


class ServerList(McpView):
    @extend_schema(responses=McpServerSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(self.rows(), McpServerSerializer)

    @extend_schema(request=McpServerInputSerializer, responses={201: McpServerSerializer})
    def post(self, request: Request) -> Response:
        """Adds one. Test it to list its tools."""
        return self.show(self.save(None), 201)


class ServerDetail(McpView):
    @extend_schema(request=McpServerInputSerializer, responses=McpServerSerializer)
    def put(self, request: Request, id: str) -> Response:
        """With another URL, command or view of files, its tools count as new, and its credentials are needed again."""
        return self.show(self.save(self.server().id))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        servers.delete_server(id, actor=self.member)
        return Response(status=204)


class ServerTest(McpView):
    @extend_schema(request=None, responses=McpServerSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Connects, and lists its tools afresh. If that fails, `problem` says why."""
        servers.try_server(self.server(), actor=self.member)
        return self.show(id)


class ServerTools(McpView):
    @extend_schema(request=McpToolChoicesSerializer, responses=McpServerSerializer)
    def patch(self, request: Request, id: str) -> Response:
        """Sets these tools, which then count as reviewed. If one's digest is out of date: 409."""
        servers.set_tools(self.server().id, parse(McpToolChoicesSerializer, request.data)["tools"], actor=self.member)
        return self.show(id)


urlpatterns = [
    path("mcp/servers", ServerList.as_view()),
    path("mcp/servers/<slug:id>", ServerDetail.as_view()),
    path("mcp/servers/<slug:id>/test", ServerTest.as_view()),
    path("mcp/servers/<slug:id>/tools", ServerTools.as_view()),
]
