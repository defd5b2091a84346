"""Turns a stored model into the plain data that a provider takes."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from agents.attachments.models import Attachment
from agents.endpoints.models import Credential, Endpoint
from agents.providers.base import Connection, Provider, ToolSpec
from agents.providers.images import MOST_SENT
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
    if endpoint.script:
        return Scripted(endpoint.script)
    load_image = lru_cache(MOST_SENT)(_image_of) if endpoint.sees_images else None
    return open_provider(replace(connection_of(endpoint), load_image=load_image), tools)


def _image_of(attachment_id: str) -> bytes | None:
    return next(map(bytes, Attachment.objects.filter(pk=attachment_id).values_list("content", flat=True)), None)
