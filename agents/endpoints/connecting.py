"""Turns a stored model into the plain data that a provider takes."""

from base64 import b64encode
from collections.abc import Sequence

from agents.endpoints.models import Credential, Endpoint
from agents.providers.base import Connection, Provider, ToolSpec
from agents.providers.opening import open_provider
from agents.providers.presets import quirks_for
from agents.providers.quirks import Quirks
from agents.providers.scripted import Scripted
from tenants import outbound
from tenants.vault import redactor_of


def keys_of(endpoint: Endpoint) -> list[str]:
    """At least one, which is empty if the endpoint needs none."""
    return [key.value for key in endpoint.held(Credential.Kind.KEY)] or [""]


def connection_of(endpoint: Endpoint) -> Connection:
    login = next((each.value for each in endpoint.held(Credential.Kind.PROXY_LOGIN)), "")
    transport = outbound.streaming_transport(endpoint.proxy, login, endpoint.ca_certificate)
    headers = {header.label: header.value for header in endpoint.held(Credential.Kind.HEADER)}
    usual = quirks_for(endpoint.preset, endpoint.base_url, endpoint.model, endpoint.api)
    quirks = Quirks.model_validate(usual.model_dump() | endpoint.quirks)
    # The tenant's redactor knows neither what is not saved yet, nor ordinary headers, nor the login as it is sent.
    sent = redactor_of([*(each.value for each in endpoint.credentials), b64encode(login.encode()).decode().rstrip("=")])
    return Connection(endpoint.api, endpoint.base_url, endpoint.model, transport, headers, quirks, sent.known)


def provider_for(endpoint: Endpoint, tools: Sequence[ToolSpec]) -> Provider:
    return Scripted(endpoint.script) if endpoint.script else open_provider(connection_of(endpoint), tools)
