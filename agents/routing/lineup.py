"""Turns what a session asks for into the models that may get its calls, in order."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from agents.endpoints.models import Endpoint
from agents.engine.messages import Usage
from agents.routing.allowed import allowed_ids, not_allowed
from agents.routing.health import health_of
from agents.routing.models import Route
from tenants.prepared import Prepared
from tenants.problems import Conflict

_TYPICAL_STEP = Usage(input_tokens=4000, cache_read_tokens=36_000, output_tokens=500)
_endpoint = Prepared(lambda id: Endpoint.objects.filter(pk=id))


@dataclass(frozen=True)
class Choice:
    """A route, or else a model. The fallbacks follow either."""

    route_id: str | None
    endpoint_id: str | None
    fallback_ids: tuple[str, ...]


def _by_cost(endpoint: Endpoint) -> Decimal | float:
    return math.inf if (cost := endpoint.cost_of(_TYPICAL_STEP)) is None else cost


def _by_latency(endpoint: Endpoint) -> float:
    """One that has not been called comes first, and so gets measured."""
    health = health_of(endpoint)
    return health.latency_ms if health.latency_ms is not None else math.inf if health.calls else 0


_KEYS: dict[str, Callable[[Endpoint], Decimal | float]] = {
    Route.Order.MANUAL: lambda _: 0,
    Route.Order.COST: _by_cost,
    Route.Order.RATING: lambda endpoint: -endpoint.rating,
    Route.Order.LATENCY: _by_latency,
}


def _find(ids: Sequence[str], among: Mapping[str, Endpoint] | None = None) -> list[Endpoint]:
    found = Endpoint.objects.in_bulk(ids) if among is None else among
    return [found[id] for id in dict.fromkeys(ids) if id in found and found[id].converses]


def in_order(route: Route, before: Sequence[Endpoint] = ()) -> list[Endpoint]:
    """Ties keep the order given. Speeds drift and a change of model loses its cache, so `before` outranks them."""
    places = {endpoint.id: place for place, endpoint in enumerate(before)}
    if before and route.order == Route.Order.LATENCY:
        return sorted(_find(route.model_ids), key=lambda endpoint: places.get(endpoint.id, len(places)))
    return each_in_order([route])[0]


def each_in_order(routes: Sequence[Route]) -> list[list[Endpoint]]:
    """A model is read and rated once, however many routes have it."""
    among = Endpoint.objects.in_bulk({id for route in routes for id in route.model_ids})
    keys = {order: cache(key) for order, key in _KEYS.items()}
    return [sorted(_find(route.model_ids, among), key=keys[route.order]) for route in routes]


def line_up(choice: Choice, repository_id: str, before: Sequence[Endpoint] = ()) -> list[Endpoint]:
    route = Route.objects.filter(pk=choice.route_id).first() if choice.route_id else None
    chosen = [each for each in _endpoint(choice.endpoint_id or "") if each.converses]
    named = [*chosen, *_find(choice.fallback_ids)]
    line = list({endpoint.id: endpoint for endpoint in (*(in_order(route, before) if route else ()), *named)}.values())
    if not line:
        raise Conflict("no_model", "This session's model was deleted. Choose another, or prompt for the default one.")
    allowed = allowed_ids(repository_id)
    if not (usable := [each for each in line if allowed is None or each.id in allowed or each.scripted]):
        raise not_allowed(line[0])
    return usable
