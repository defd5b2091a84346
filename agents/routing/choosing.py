"""Checks the models that a member names for a session."""

from collections.abc import Mapping
from typing import Any

from agents.endpoints.models import Endpoint
from agents.endpoints.saving import choose_endpoint
from agents.routing.allowed import allowed_ids, not_allowed
from agents.routing.lineup import Choice, line_up
from agents.routing.models import Route
from agents.routing.routes import find_for_route
from tenants.access import find
from tenants.models import Repository
from tenants.problems import Invalid


def default_for(repository: Repository) -> Endpoint | None:
    """The tenant's default, unless the repository may be sent only to others."""
    default, allowed = choose_endpoint(repository, None), allowed_ids(repository.id)
    if allowed is None or (default and (default.id in allowed or default.scripted)):
        return default
    others = Endpoint.objects.filter(pk__in=allowed).order_by("created_at")
    return next((endpoint for endpoint in others if endpoint.converses and not endpoint.scripted), default)


def choose(repository: Repository, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The session's columns that `fields` sets. A model takes the place of a route, and a route that of a model."""
    columns: dict[str, Any] = {}
    named = [find_for_route(id) for id in dict.fromkeys(fields.get("fallback_model_ids") or ())]
    if "fallback_model_ids" in fields:
        columns["fallback_ids"] = [endpoint.id for endpoint in named]
    if fields.get("route_id") and fields.get("model_id"):
        raise Invalid("model_and_route", "Give model_id or route_id, not both.")
    if fields.get("route_id"):
        route = find(Route.objects.all(), fields["route_id"], "route")
        line_up(Choice(route.id, None, ()), repository.id)
        columns |= {"route": route, "endpoint": None}
    elif fields.get("model_id") and (endpoint := choose_endpoint(repository, fields["model_id"])):
        named.append(endpoint)
        columns |= {"route": None, "endpoint": endpoint}
    allowed = allowed_ids(repository.id)
    for endpoint in named:
        if not (allowed is None or endpoint.id in allowed or endpoint.scripted):
            raise not_allowed(endpoint)
    if "reasoning_effort" in fields:
        columns["reasoning_effort"] = fields["reasoning_effort"] or ""
    return columns
