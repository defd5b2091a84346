from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tenants.api.base import FailureSerializer, Fields, TenantView, parse
from tenants.proving import webhook


class CheckpointUrlSerializer(Fields):
    url = serializers.CharField(max_length=2000)


class CheckpointHookSerializer(CheckpointUrlSerializer):
    delivered_size = serializers.IntegerField(help_text="Of the last checkpoint that it took.")
    delivered_at = serializers.DateTimeField(allow_null=True)
    failing_since = serializers.DateTimeField(allow_null=True)
    problem = FailureSerializer(allow_null=True)


class SavedCheckpointHookSerializer(CheckpointUrlSerializer):
    secret = serializers.CharField(help_text="Signs its calls. It is shown once.")


class Webhook(TenantView):
    needs = "administer"

    @extend_schema(request=CheckpointUrlSerializer, responses=SavedCheckpointHookSerializer)
    def put(self, request: Request) -> Response:
        """Sends each new checkpoint to this URL. `GET /api/audit/status` says how that is going."""
        url = parse(CheckpointUrlSerializer, request.data)["url"]
        return Response({"url": url, "secret": webhook.set_hook(url, actor=self.member)})

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        webhook.remove_hook(actor=self.member)
        return Response(status=204)
