"""Routes, each model's health, and the models that a repository may be sent to."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.endpoints.models import Endpoint
from agents.routing import health
from agents.routing.allowed import allow_only, allowed_ids
from agents.routing.lineup import each_in_order
from agents.routing.models import Route
from agents.routing.routes import delete_route, save_route
from tenants import caps
from tenants.access import access_repository, find
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level

LONGEST_ROUTE = 20


class RouteInputSerializer(Fields):
    name = serializers.CharField(max_length=100)
    order = serializers.ChoiceField(Route.Order.choices, required=False)
    model_ids = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=LONGEST_ROUTE)


class RouteSerializer(Fields):
    id = serializers.CharField()
    name = serializers.CharField()
    order = serializers.ChoiceField(Route.Order.choices)
    model_ids = serializers.ListField(
        child=serializers.CharField(), help_text="In the order that they would be tried in now."
    )


def _shown(routes: Sequence[Route]) -> list[dict[str, Any]]:
    return [
        {"id": route.id, "name": route.name, "order": route.order, "model_ids": [endpoint.id for endpoint in line]}
        for route, line in zip(routes, each_in_order(routes), strict=True)
    ]


class RestSerializer(Fields):
    until = serializers.DateTimeField()
    code = serializers.CharField(help_text="That of the error which put it to rest.")


class HealthSerializer(Fields):
    calls = serializers.IntegerField(help_text=f"Its latest, up to {health.RECENT_CALLS} in {health.RECENT_DAYS} days.")
    success_rate = serializers.FloatField(allow_null=True)
    latency_ms = serializers.IntegerField(allow_null=True, help_text="The median, to the end of a reply.")
    first_token_ms = serializers.IntegerField(allow_null=True, help_text="The median, to its first words.")
    resting = RestSerializer(allow_null=True)


class AllowedModelsSerializer(Fields):
    model_ids = serializers.ListField(
        child=serializers.CharField(), max_length=caps.MODELS.most, allow_null=True, help_text="Null allows any."
    )


class RoutingView(TenantView):
    needs = "use"
    needs_to_write = "administer"


class RouteList(RoutingView):
    @extend_schema(responses=RouteSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.get_paginated_response(_shown(self.paginate_queryset(Route.objects.all()) or ()))

    @extend_schema(request=RouteInputSerializer, responses={201: RouteSerializer})
    def post(self, request: Request) -> Response:
        """Saves a list of models for a session to try in turn."""
        route = save_route(Route(), parse(RouteInputSerializer, request.data), actor=self.member)
        return Response(_shown([route])[0], 201)


class RouteDetail(RoutingView):
    @extend_schema(responses=RouteSerializer)
    def get(self, request: Request, id: str) -> Response:
        return Response(_shown([find(Route.objects.all(), id, "route")])[0])

    @extend_schema(request=RouteInputSerializer, responses=RouteSerializer)
    def patch(self, request: Request, id: str) -> Response:
        route, fields = find(Route.objects.all(), id, "route"), parse(RouteInputSerializer, request.data, partial=True)
        return Response(_shown([save_route(route, fields, actor=self.member)])[0])

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        delete_route(find(Route.objects.all(), id, "route"), actor=self.member)
        return Response(status=204)


class ModelHealth(RoutingView):
    @extend_schema(responses=HealthSerializer)
    def get(self, request: Request, id: str) -> Response:
        endpoint = find(Endpoint.objects.all(), id, "model")
        facts = {**vars(health.health_of(endpoint)), "resting": health.rests().get(id)}
        return Response(HealthSerializer(facts).data)


class RepositoryModels(RoutingView):
    @extend_schema(responses=AllowedModelsSerializer)
    def get(self, request: Request, id: str) -> Response:
        """The models that its code may be sent to."""
        allowed = allowed_ids(access_repository(self.member, id, Level.READ).repository.id)
        existing = Endpoint.objects.filter(pk__in=allowed or ()).order_by("created_at").values_list("id", flat=True)
        return Response({"model_ids": None if allowed is None else list(existing)})

    @extend_schema(request=AllowedModelsSerializer, responses=AllowedModelsSerializer)
    def put(self, request: Request, id: str) -> Response:
        """It binds every call from now on: steps, fallbacks, summaries and embeddings."""
        repository = access_repository(self.member, id, Level.ADMIN).repository
        allow_only(repository, parse(AllowedModelsSerializer, request.data)["model_ids"], actor=self.member)
        return self.get(request, id)
