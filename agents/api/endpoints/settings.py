from decimal import Decimal
from typing import Any

from django.core.validators import RegexValidator
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.endpoints.diagnosing import diagnose
from agents.endpoints.models import Endpoint
from agents.endpoints.saving import delete_endpoint, save_endpoint
from tenants.access import find
from tenants.api.base import Fields, TenantView, parse

_APIS = [api for api in Endpoint.Api.values if api != Endpoint.Api.SCRIPTED]


def _price(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(15, 9, min_value=Decimal(), normalize_output=True, **options)


class PricesSerializer(Fields):
    """USD a million tokens. A cache price that is left out is taken to be the input price."""

    input = _price()
    output = _price()
    cache_read = _price(required=False, allow_null=True)
    cache_write = _price(required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not {"input", "output"} <= set(attrs):  # a PATCH would let them be left out
            raise serializers.ValidationError("Give both input and output.", "invalid_prices")
        return {name: f"{price:f}" for name, price in attrs.items() if price is not None}


class TourSerializer(Fields):
    repo_id = serializers.CharField()
    prompt = serializers.CharField()


class ModelSerializer(Fields):
    id = serializers.CharField()
    name = serializers.CharField()
    api = serializers.ChoiceField(Endpoint.Api.choices)
    base_url = serializers.CharField()
    model = serializers.CharField()
    has_key = serializers.SerializerMethodField()
    context_window = serializers.IntegerField(allow_null=True)
    max_output_tokens = serializers.IntegerField(allow_null=True)
    output_cap_field = serializers.ChoiceField(Endpoint.CapField.choices)
    prices = PricesSerializer(allow_null=True)
    is_default = serializers.BooleanField()
    scripted = serializers.BooleanField()
    tour = TourSerializer(source="script", allow_null=True)

    def get_has_key(self, endpoint: Endpoint) -> bool:
        return endpoint.secret_id is not None


class ModelInputSerializer(Fields):
    name = serializers.CharField(max_length=100)
    api = serializers.ChoiceField(
        _APIS, error_messages={"invalid_choice": f'"{{input}}" is not supported. Use {", ".join(_APIS)}.'}
    )
    base_url = serializers.CharField(max_length=2000)
    model = serializers.CharField(max_length=200)
    api_key = serializers.CharField(
        max_length=4000,
        required=False,
        allow_blank=True,
        help_text="Stored encrypted and never returned.",
        validators=[RegexValidator(r"^[ -~]*\Z", "A key is one line of ASCII. Copy it again.", "invalid_key")],
    )
    context_window = serializers.IntegerField(min_value=1, max_value=10**9, required=False, allow_null=True)
    max_output_tokens = serializers.IntegerField(
        min_value=1, max_value=10**7, required=False, allow_null=True, help_text="With none, 8,192 under a budget."
    )
    output_cap_field = serializers.ChoiceField(Endpoint.CapField.choices, required=False)
    prices = PricesSerializer(required=False, allow_null=True)
    is_default = serializers.BooleanField(required=False)


class DiagnosisSerializer(Fields):
    ok = serializers.BooleanField()
    code = serializers.CharField()
    detail = serializers.CharField()
    latency_ms = serializers.IntegerField()


class ModelView(TenantView):
    needs = "use"
    needs_to_write = "administer"

    def endpoint(self) -> Endpoint:
        return find(Endpoint.objects.all(), self.kwargs["id"], "model")


class ModelList(ModelView):
    @extend_schema(responses=ModelSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(Endpoint.objects.all(), ModelSerializer)

    @extend_schema(request=ModelInputSerializer, responses={201: ModelSerializer})
    def post(self, request: Request) -> Response:
        """Saves a model without calling it. The tenant's first is its default."""
        endpoint = save_endpoint(Endpoint(), parse(ModelInputSerializer, request.data), actor=self.member)
        return Response(ModelSerializer(endpoint).data, 201)


class ModelDetail(ModelView):
    @extend_schema(responses=ModelSerializer)
    def get(self, request: Request, id: str) -> Response:
        return Response(ModelSerializer(self.endpoint()).data)

    @extend_schema(request=ModelInputSerializer, responses=ModelSerializer)
    def patch(self, request: Request, id: str) -> Response:
        endpoint = self.endpoint()
        save_endpoint(endpoint, parse(ModelInputSerializer, request.data, partial=True), actor=self.member)
        return Response(ModelSerializer(endpoint).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        delete_endpoint(self.endpoint(), actor=self.member)
        return Response(status=204)


class ModelTest(ModelView):
    @extend_schema(request=None, responses=DiagnosisSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Makes one small call, and says what is wrong if it fails."""
        return Response(vars(diagnose(self.endpoint(), actor=self.member)))
