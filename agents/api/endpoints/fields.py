"""What may be said of a model, and what is shown of one."""

from decimal import Decimal
from typing import Any, get_args

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from agents.api.endpoints.connection import ConnectionSerializer
from agents.endpoints.models import Credential, Endpoint
from agents.providers.quirks import Effort
from tenants.access import may
from tenants.api.base import Fields

EFFORTS = get_args(Effort)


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
            raise ValidationError("Give both input and output.", "invalid_prices")
        return {name: f"{price:f}" for name, price in attrs.items() if price is not None}


class ModelInputSerializer(ConnectionSerializer):
    name = serializers.CharField(max_length=100, required=False, help_text="Left out, the same as `model`.")
    model = serializers.CharField(max_length=200)
    context_window = serializers.IntegerField(min_value=1, max_value=10**9, required=False, allow_null=True)
    max_output_tokens = serializers.IntegerField(
        min_value=1, max_value=10**7, required=False, allow_null=True, help_text="With none, 8,192 under a budget."
    )
    sees_images = serializers.BooleanField(required=False, help_text="Left out, true if its name is known for that.")
    prices = PricesSerializer(required=False, allow_null=True, help_text="Left out, a vendor's list prices if known.")
    rating = serializers.IntegerField(min_value=1, max_value=5, required=False, help_text="For ordering a route.")
    reasoning_effort = serializers.ChoiceField(
        EFFORTS, required=False, allow_null=True, help_text="Unless a session names its own."
    )
    is_default = serializers.BooleanField(required=False)

    def validate_reasoning_effort(self, effort: str | None) -> str:
        return effort or ""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return super().validate(attrs if self.partial else {"name": attrs["model"][:100], **attrs})


class TourSerializer(Fields):
    repo_id = serializers.CharField()
    prompt = serializers.CharField()


class StoredKeySerializer(Fields):
    id = serializers.CharField()
    ends_in = serializers.CharField(source="label", help_text="Its last four characters. Empty for a short key.")


class ModelSerializer(Fields):
    id = serializers.CharField()
    name = serializers.CharField()
    preset = serializers.CharField()
    api = serializers.ChoiceField(Endpoint.Api.choices)
    base_url = serializers.CharField()
    model = serializers.CharField()
    has_key = serializers.SerializerMethodField()
    keys = serializers.SerializerMethodField(help_text="Shown only to admins.")
    header_names = serializers.SerializerMethodField()
    proxy = serializers.CharField()
    has_proxy_login = serializers.SerializerMethodField()
    ca_certificate = serializers.CharField()
    quirks = serializers.DictField(help_text="Those set in place of the preset's.")
    context_window = serializers.IntegerField(allow_null=True)
    max_output_tokens = serializers.IntegerField(allow_null=True)
    sees_images = serializers.BooleanField()
    prices = PricesSerializer(allow_null=True)
    rating = serializers.IntegerField()
    reasoning_effort = serializers.ChoiceField(EFFORTS, allow_null=True)
    is_default = serializers.BooleanField()
    scripted = serializers.BooleanField()
    tour = TourSerializer(source="script", allow_null=True)

    def to_representation(self, endpoint: Endpoint) -> dict[str, Any]:
        return super().to_representation(endpoint) | {"reasoning_effort": endpoint.reasoning_effort or None}

    def get_has_key(self, endpoint: Endpoint) -> bool:
        return bool(endpoint.held(Credential.Kind.KEY))

    @extend_schema_field(StoredKeySerializer(many=True))
    def get_keys(self, endpoint: Endpoint) -> Any:
        keys = endpoint.held(Credential.Kind.KEY) if may(self.context["member"], "administer") else []
        return StoredKeySerializer(keys, many=True).data

    def get_header_names(self, endpoint: Endpoint) -> list[str]:
        return [header.label for header in endpoint.held(Credential.Kind.HEADER)]

    def get_has_proxy_login(self, endpoint: Endpoint) -> bool:
        return bool(endpoint.held(Credential.Kind.PROXY_LOGIN))
