"""Saves and deletes routes."""

from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError, transaction

from agents.endpoints.models import Endpoint
from agents.routing.models import Route
from tenants import caps
from tenants.access import find
from tenants.models import Member
from tenants.problems import Conflict, Invalid
from tenants.recording import record


def find_for_route(id: str) -> Endpoint:
    endpoint = find(Endpoint.objects.all(), id, "model")
    if endpoint.scripted or not endpoint.converses:
        raise Invalid("not_routable", f"{endpoint.name} cannot stand in for another model. Leave it out.")
    return endpoint


@transaction.atomic
def save_route(route: Route, fields: Mapping[str, Any], *, actor: Member) -> Route:
    new = route._state.adding
    route.name, route.order = fields.get("name", route.name), fields.get("order", route.order)
    if "model_ids" in fields:
        route.model_ids = [find_for_route(id).id for id in dict.fromkeys(fields["model_ids"])]
    try:
        route.save()
    except IntegrityError:
        raise Conflict("name_taken", f"A route named {route.name} exists already.") from None
    record("route:create" if new else "route:update", _describe(route), actor=actor)
    caps.ROUTES.check(Route.objects.count())
    return route


@transaction.atomic
def delete_route(route: Route, *, actor: Member) -> None:
    """Its sessions go on with the default model."""
    Route.objects.filter(pk=route.pk).delete()
    record("route:delete", _describe(route), actor=actor)


def _describe(route: Route) -> dict[str, Any]:
    return {"route_id": route.id, "name": route.name, "order": route.order, "model_ids": route.model_ids}
