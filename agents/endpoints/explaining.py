"""A 404 may mean a wrong URL, API or name. The endpoint's list of models tells which."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from agents.providers.base import Connection, ModelError
from agents.providers.listing import list_models
from agents.providers.sdk import url_of

LOOK_SECONDS = 5
_MISDIRECTED = ("model_not_found", "model_bad_reply")
_NO_SUCH_MODEL = re.compile(
    r"(invalid|unknown|no such|not a valid|not found the) model"
    r"|\b(models?|deployment)\b.{0,200}\b(not found|not exist)|: model: |模型不存在",
    re.IGNORECASE,
)


async def explain(connection: Connection, key: str, error: ModelError) -> ModelError:
    """The same error, unless a plainer cause can be found."""
    if error.code == "model_auth_failed":
        return error if key else ModelError("model_key_missing", f"The endpoint wants an API key.{_said(error)}")
    if error.code not in _MISDIRECTED and not _NO_SUCH_MODEL.search(_said(error)):
        return error
    names = await _names_at(connection, key)
    # A list proves nothing by itself: it may leave out aliases, and hold models that this account may not call.
    if _NO_SUCH_MODEL.search(_said(error)):
        return ModelError("model_unknown", f"{_choose_another(connection.model, names)}{_said(error)}")
    if names is None:
        return await _with_version(connection, key, error)
    if error.code == "model_not_found" and connection.model in names:
        detail = f"The endpoint lists this model, but does not serve it as {connection.api}. Choose another API."
        return ModelError("model_wrong_api", f"{detail}{_said(error)}")
    return error


def _choose_another(model: str, names: list[str] | None) -> str:
    if names and model in names:
        return f"The endpoint lists {model}, but does not serve it to this key. Have it enabled or deployed."
    close = get_close_matches(model, names or [], 3) or (names or [])[:3]
    advice = (
        f"Choose from its list, which has {', '.join(close)}." if close else "Check the name, and that it is loaded."
    )
    return f"The endpoint has no model named {model}. {advice}"


async def explain_listing(connection: Connection, key: str, error: ModelError) -> ModelError:
    if error.code not in _MISDIRECTED:
        return await explain(connection, key, error) if error.code == "model_auth_failed" else error
    detail = "The endpoint gives no list of its models here. Check the base URL, or type the model's name."
    return await _with_version(connection, key, ModelError("model_list_missing", f"{detail}{_said(error)}"))


async def _with_version(connection: Connection, key: str, error: ModelError) -> ModelError:
    """It looks only beneath the base URL, so the key goes nowhere new."""
    if url_of(connection, "/").path.endswith("/v1/"):
        return error
    better = url_of(connection, "/v1")
    if await _names_at(replace(connection, base_url=str(better)), key) is None:
        return error
    return ModelError("model_url_incomplete", f"The base URL lacks /v1. Change it to {better}")


async def _names_at(connection: Connection, key: str) -> list[str] | None:
    with suppress(ModelError, TimeoutError):
        async with asyncio.timeout(LOOK_SECONDS):
            return [model.id for model in await list_models(connection, key)]
    return None


def _said(error: ModelError) -> str:
    return "".join(error.detail.partition(" It said: ")[1:])
