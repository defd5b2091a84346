import json
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.webhooks import setting
from agents.webhooks.models import EVENTS, Delivery, Webhook
from tenants.access import find
from tenants.api.base import FailureSerializer, Fields, TenantView, parse


class WebhookInputSerializer(Fields):
    url = serializers.CharField(max_length=2000)
    events = serializers.ListField(
        child=serializers.ChoiceField(EVENTS), min_length=1, max_length=20, default=list(EVENTS)
    )
    enabled = serializers.BooleanField(default=True)

    def validate_events(self, events: list[str]) -> list[str]:
        return [event for event in EVENTS if event in events]


class WebhookSerializer(Fields):
    id = serializers.CharField()
    url = serializers.CharField()
    events = serializers.ListField(child=serializers.ChoiceField(EVENTS))
    enabled = serializers.BooleanField()
    old_secret_until = serializers.DateTimeField(allow_null=True, help_text="When the replaced secret stops signing.")
    failing_since = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()


class RotationSerializer(Fields):
    keep_old_hours = serializers.IntegerField(
        min_value=0, max_value=168, default=24, help_text="For so long the replaced secret holds too."
    )


class SigningSecretSerializer(Fields):
    secret = serializers.CharField(help_text="It is shown once.")


class NewWebhookSerializer(WebhookSerializer, SigningSecretSerializer):
    pass


class WebhookAttemptSerializer(Fields):
    time = serializers.DateTimeField()
    http_status = serializers.IntegerField(allow_null=True, help_text="Null if no answer came.")
    problem = FailureSerializer(allow_null=True)
    milliseconds = serializers.IntegerField()


class WebhookDeliverySerializer(Fields):
    id = serializers.CharField(help_text="Its `webhook-id`.")
    event = serializers.CharField()
    status = serializers.ChoiceField(Delivery.Status.choices)
    payload = serializers.SerializerMethodField()
    attempts = WebhookAttemptSerializer(many=True)
    next_attempt_at = serializers.DateTimeField(source="due_at", allow_null=True)
    created_at = serializers.DateTimeField()

    def get_payload(self, delivery: Delivery) -> dict[str, Any]:
        return dict(json.loads(delivery.body))


class WebhookView(TenantView):
    needs = "administer"

    def hook(self, id: str) -> Webhook:
        return find(Webhook.objects.all(), id, "webhook")


class WebhookList(WebhookView):
    @extend_schema(responses=WebhookSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(Webhook.objects.all(), WebhookSerializer)

    @extend_schema(request=WebhookInputSerializer, responses={201: NewWebhookSerializer})
    def post(self, request: Request) -> Response:
        hook, secret = setting.add_webhook(parse(WebhookInputSerializer, request.data), actor=self.member)
        return Response(NewWebhookSerializer({**vars(hook), "secret": secret}).data, 201)


class WebhookDetail(WebhookView):
    @extend_schema(request=WebhookInputSerializer, responses=WebhookSerializer)
    def patch(self, request: Request, id: str) -> Response:
        hook = self.hook(id)
        setting.update_webhook(hook, parse(WebhookInputSerializer, request.data, partial=True), actor=self.member)
        return Response(WebhookSerializer(hook).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        setting.remove_webhook(self.hook(id), actor=self.member)
        return Response(status=204)


class WebhookSecret(WebhookView):
    @extend_schema(request=RotationSerializer, responses=SigningSecretSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Makes a new secret. While the old one holds, each message is signed with both."""
        hook, body = self.hook(id), parse(RotationSerializer, request.data)
        return Response({"secret": setting.rotate_secret(hook, **body, actor=self.member)})


class WebhookDeliveries(WebhookView):
    ordering = "-created_at"

    @extend_schema(responses=WebhookDeliverySerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """Those of the last 30 days, newest first."""
        return self.page(Delivery.objects.filter(webhook=self.hook(id)), WebhookDeliverySerializer)


class WebhookTest(WebhookView):
    @extend_schema(request=None, responses={202: WebhookDeliverySerializer})
    def post(self, request: Request, id: str) -> Response:
        """Sends a message of the type `ping`, which is tried once."""
        return Response(WebhookDeliverySerializer(setting.ping(self.hook(id), actor=self.member)).data, 202)


class WebhookRedelivery(WebhookView):
    @extend_schema(request=None, responses={202: WebhookDeliverySerializer})
    def post(self, request: Request, id: str, delivery_id: str) -> Response:
        """Sends it again now, with the same id and body."""
        delivery = find(Delivery.objects.filter(webhook=self.hook(id)), delivery_id, "delivery")
        setting.redeliver(delivery, actor=self.member)
        delivery.refresh_from_db()
        return Response(WebhookDeliverySerializer(delivery).data, 202)


urlpatterns = [
    path("webhooks", WebhookList.as_view()),
    path("webhooks/<slug:id>", WebhookDetail.as_view()),
    path("webhooks/<slug:id>/secret", WebhookSecret.as_view()),
    path("webhooks/<slug:id>/test", WebhookTest.as_view()),
    path("webhooks/<slug:id>/deliveries", WebhookDeliveries.as_view()),
    path("webhooks/<slug:id>/deliveries/<slug:delivery_id>/redeliver", WebhookRedelivery.as_view()),
]
