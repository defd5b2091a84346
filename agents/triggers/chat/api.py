"""A tenant's chat apps, and the URL that their platform calls."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.trials import TrialSerializer, outcome_of
from agents.api.triggers.arrivals import ArrivalSerializer
from agents.triggers import arrivals
from agents.triggers.chat import receiving, setting
from agents.triggers.chat.models import ChatApp
from agents.triggers.chat.platforms import load_app, platform_of
from tenants.access import Permission, find, not_found
from tenants.api.base import FailureSerializer, Fields, OpenView, TenantView, parse, public_url
from tenants.outages import refuse_during_outage
from tenants.scoping import across_tenants, tenant_scope
from tenants.site import site_of


def _credential(help_text: str) -> serializers.CharField:
    return serializers.RegexField(
        r"\A[ -~]+\Z",
        max_length=500,
        allow_blank=True,
        default="",
        write_only=True,
        help_text=f"{help_text} Leave it out to keep the stored one.",
        error_messages={"invalid": "This has a character that no credential has. Copy it again."},
    )


class ChatSummarySerializer(Fields):
    id = serializers.CharField(read_only=True)
    name = serializers.CharField(max_length=100)
    platform = serializers.ChoiceField(ChatApp.Platform.choices, help_text="Lark is `feishu`.")
    ready = serializers.BooleanField(source="is_ready", read_only=True, help_text="It has both secrets.")


class ChatSerializer(ChatSummarySerializer):
    api_url = serializers.CharField(max_length=2000, help_text="Changing it, or `app_id`, unlinks every account.")
    app_id = serializers.SlugField(max_length=100, allow_blank=True, default="", help_text="Feishu's App ID.")
    api_secret = _credential("Slack's bot token, or Feishu's App Secret.")
    signing_secret = _credential("Slack's Signing Secret, or Feishu's Encrypt Key.")
    language = serializers.ChoiceField(ChatApp.Language.choices, default=ChatApp.Language.ENGLISH)
    default_repo_id = serializers.CharField(max_length=24, allow_null=True, default=None)
    webhook_url = serializers.SerializerMethodField(
        help_text="The platform's Request URL, for events and buttons alike."
    )
    manifest = serializers.SerializerMethodField(help_text="Slack's app manifest, or Feishu's scopes to import.")
    problem = FailureSerializer(allow_null=True, read_only=True, help_text="Why its last message could not be sent.")

    def get_webhook_url(self, app: ChatApp) -> str:
        return public_url(self.context["request"], f"/api/inbound/chats/{app.id}")

    def get_manifest(self, app: ChatApp) -> dict[str, Any]:
        return platform_of(app).manifest(self.get_webhook_url(app))


class ChatFindingsSerializer(Fields):
    bot_name = serializers.CharField()
    missing_scopes = serializers.ListField(child=serializers.CharField())
    heard_from = serializers.BooleanField(help_text="The platform has reached the request URL in the last 30 days.")


class ChatTrialSerializer(TrialSerializer):
    found = ChatFindingsSerializer(allow_null=True)


class ChatView(TenantView):
    needs: Permission = "administer"

    def app(self) -> ChatApp:
        return find(ChatApp.objects.select_related("api_secret", "signing_secret"), self.kwargs["id"], "chat app")

    def show(self, app: ChatApp, status: int = 200) -> Response:
        return Response(ChatSerializer(app, context={"request": self.request}).data, status)

    def save(self, id: str | None) -> ChatApp:
        return setting.save_app(id, parse(ChatSerializer, self.request.data), site_of(self.request), actor=self.member)


class ChatList(ChatView):
    needs = "use"
    needs_to_write = "administer"

    @extend_schema(responses=ChatSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(ChatApp.objects.all(), ChatSummarySerializer)

    @extend_schema(request=ChatSerializer, responses={201: ChatSerializer})
    def post(self, request: Request) -> Response:
        """The secrets may come later, since Slack gives them only once it has the manifest."""
        return self.show(self.save(None), 201)


class ChatDetail(ChatView):
    @extend_schema(responses=ChatSerializer)
    def get(self, request: Request, id: str) -> Response:
        return self.show(self.app())

    @extend_schema(request=ChatSerializer, responses=ChatSerializer)
    def put(self, request: Request, id: str) -> Response:
        return self.show(self.save(self.app().id))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        setting.delete_app(self.app(), actor=self.member)
        return Response(status=204)


class ChatTest(ChatView):
    @extend_schema(request=None, responses=ChatTrialSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Asks the platform who the bot is and what it may do. It posts nothing."""
        app = self.app()
        return outcome_of(lambda: setting.try_app(app, actor=self.member))


class ChatDeliveries(ChatView):
    ordering = "-created_at"

    @extend_schema(responses=ArrivalSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """What became of each message and press of the last 30 days, newest first. Their text is not kept."""
        return self.page(arrivals.log_of(self.app().id), ArrivalSerializer)


class ChatEvents(OpenView):
    @extend_schema(request=OpenApiTypes.OBJECT, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, id: str) -> Response:
        """The request URL. It takes no token, but the platform's signature."""
        refuse_during_outage()
        with across_tenants():
            app = load_app(id)
        if app is None:
            raise not_found("chat app")
        with tenant_scope(app.tenant_id):
            return Response(receiving.receive(app, request.headers, request.body))
