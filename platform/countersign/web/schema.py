"""The OpenAPI schema's house style: operations named after their views, each of which may fail."""

import re
from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from tenants.api.base import Fields, TenantView
from tenants.api.errors import PROBLEM_JSON

_IDEMPOTENCY_KEY = OpenApiParameter("Idempotency-Key", location="header", description="A repeat gets the first answer.")


class ProblemSerializer(Fields):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField(help_text="Stable, for programs.")
    detail = serializers.CharField(help_text="The cause and the next step, for people.")
    paths = serializers.ListField(child=serializers.CharField(), required=False)
    hunks = serializers.ListField(child=serializers.CharField(), required=False)
    first_bad_seq = serializers.IntegerField(required=False)
    error_codes = serializers.DictField(child=serializers.ListField(child=serializers.CharField()), required=False)
    limit = serializers.IntegerField(required=False, help_text="The most that is allowed.")

    def get_fields(self) -> dict[str, Any]:
        messages = serializers.DictField(child=serializers.ListField(child=serializers.CharField()), required=False)
        return {**super().get_fields(), "errors": messages}  # an attribute of that name would hide DRF's own


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        return self.method.lower() + re.sub("([A-Z])", r"_\1", type(self.view).__name__).lower()

    def get_override_parameters(self) -> list[Any]:
        return [_IDEMPOTENCY_KEY] if self.method == "POST" and isinstance(self.view, TenantView) else []

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            problem = self.resolve_serializer(ProblemSerializer(), "response").ref
            operation["responses"]["default"] = {
                "description": "An error.",
                "content": {PROBLEM_JSON: {"schema": problem}},
            }
        return operation
