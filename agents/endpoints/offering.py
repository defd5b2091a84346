"""The models that an endpoint offers, each with what is known of it."""

import asyncio
from dataclasses import replace

from agents.endpoints.connecting import connection_of, keys_of
from agents.endpoints.explaining import explain_listing
from agents.endpoints.facts import Facts, look_up
from agents.endpoints.models import Endpoint
from agents.endpoints.saving import describe
from agents.endpoints.waiting import wait_for
from agents.providers.base import Connection, ModelError
from agents.providers.images import is_known_to_see
from agents.providers.listing import Listed, list_models
from tenants.models import Member
from tenants.problems import Conflict
from tenants.recording import record
from tenants.vault import tenant_redactor

LIST_SECONDS = 30


def offered_by(endpoint: Endpoint, *, actor: Member) -> list[Facts]:
    if endpoint.scripted:
        raise Conflict("scripted_model", "The scripted tour has no endpoint to ask. Add a real model.")
    connection, keys = connection_of(endpoint), keys_of(endpoint)
    record("model:list", describe(endpoint), actor=actor)
    try:
        listed = wait_for(_ask(connection, keys))
    except ModelError as error:
        raise ModelError(error.code, tenant_redactor().text(error.detail)) from None
    return [_with_known(endpoint, model) for model in listed]


async def _ask(connection: Connection, keys: list[str]) -> list[Listed]:
    """With the first key that the endpoint takes."""
    try:
        async with asyncio.timeout(LIST_SECONDS):
            return await list_models(connection, keys[0])
    except TimeoutError:
        raise ModelError("model_timeout", f"No list came in {LIST_SECONDS} s. Type the model's name.") from None
    except ModelError as error:
        if error.code == "model_auth_failed" and keys[1:]:
            return await _ask(connection, keys[1:])
        raise await explain_listing(connection, keys[0], error) from None


def _with_known(endpoint: Endpoint, model: Listed) -> Facts:
    """What the endpoint says of itself comes first."""
    complete = model.prices and model.context_window
    known = Facts(model.id) if complete else look_up(endpoint.preset, endpoint.base_url, model.id)
    window = model.context_window or known.context_window
    sees = is_known_to_see(model.id) if model.sees_images is None else model.sees_images
    if model.prices:
        return Facts(model.id, window, model.max_output_tokens, model.prices, "endpoint", sees_images=sees)
    return replace(known, context_window=window, max_output_tokens=model.max_output_tokens, sees_images=sees)
