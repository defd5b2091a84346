"""Turns a stored model into the plain data that a provider takes."""

from collections.abc import Sequence

from agents.endpoints.models import Endpoint
from agents.providers.base import Connection, Provider, ToolSpec
from agents.providers.opening import open_provider
from agents.providers.quirks import Quirks
from agents.providers.scripted import Scripted
from tenants import outbound
from tenants.vault import reveal


def keys_of(endpoint: Endpoint) -> list[str]:
    """At least one, which is empty if the endpoint needs none."""
    return [reveal(endpoint.secret)]


def connection_of(endpoint: Endpoint) -> Connection:
    quirks = Quirks(output_cap_field=endpoint.output_cap_field)
    return Connection(endpoint.api, endpoint.base_url, endpoint.model, outbound.streaming_transport(), quirks=quirks)


def provider_for(endpoint: Endpoint, tools: Sequence[ToolSpec]) -> Provider:
    return Scripted(endpoint.script) if endpoint.script else open_provider(connection_of(endpoint), tools)
