"""The models that an endpoint offers, with whatever it says of each."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from agents.providers.base import Connection
from agents.providers.failures import bad_reply
from agents.providers.presets import ANTHROPIC
from agents.providers.sdk import fetch_json, url_of
from audit.redaction import clean_text

MOST_MODELS, MOST_PAGES = 5000, 50
_LONGEST_ID = 200
# OpenRouter and Kimi, vLLM, Mistral, Groq, Anthropic and LiteLLM, llama.cpp
_WINDOWS = ("context_length", "max_model_len", "max_context_length", "context_window", "max_input_tokens", "n_ctx")
_OUTPUTS = ("max_completion_tokens", "max_output_tokens", "max_tokens")
_PRICES = {
    "input": "prompt",
    "output": "completion",
    "cache_read": "input_cache_read",
    "cache_write": "input_cache_write",
}


@dataclass(frozen=True)
class Listed:
    id: str
    context_window: int | None = None
    max_output_tokens: int | None = None
    prices: dict[str, str] | None = None  # as a model stores them: decimal strings, in USD a million tokens
    sees_images: bool | None = None


async def list_models(connection: Connection, key: str) -> list[Listed]:
    """In the endpoint's order. `connection.model` is not read."""
    url, found = url_of(connection, "/models"), dict[str, Listed]()
    if connection.api == ANTHROPIC:
        url = url.copy_set_param("limit", 1000)
    for _ in range(MOST_PAGES):
        page = await fetch_json(connection, key, url)
        page = page if isinstance(page, dict) else {"data": page}
        if "data" not in page or not isinstance(rows := page["data"] or [], list):  # an empty Ollama says null
            raise bad_reply("did not answer with a list of models", retry=False)
        before = len(found)
        found |= {model.id: model for model in map(_read, rows) if model}
        if not page.get("has_more") or len(found) == before or len(found) >= MOST_MODELS:
            break
        after = "after_id" if connection.api == ANTHROPIC else "after"
        url = url.copy_set_param(after, clean_text(str(page.get("last_id") or next(reversed(found))))[:_LONGEST_ID])
    return list(found.values())[:MOST_MODELS]


def _read(row: Any) -> Listed | None:
    if not isinstance(row, dict) or not isinstance(id := row.get("id"), str) or not 0 < len(id) <= _LONGEST_ID:
        return None
    nested = [each for name in ("meta", "top_provider") if isinstance(each := row.get(name), dict)]

    def first(names: tuple[str, ...]) -> int | None:
        values = (place.get(name) for place in (row, *nested) for name in names)
        return next((value for value in values if type(value) is int and 0 < value < 2**31), None)

    id = id.removeprefix("models/") if row.get("owned_by") == "google" else id
    return Listed(clean_text(id), first(_WINDOWS), first(_OUTPUTS), _read_prices(row.get("pricing")), _sees(row))


def _sees(row: dict[str, Any]) -> bool | None:
    """As OpenRouter, Anthropic and Mistral say it."""
    match row:
        case {"architecture": {"input_modalities": list(kinds)}}:
            return "image" in kinds
        case {"capabilities": {"image_input": {"supported": bool(sees)}} | {"vision": bool(sees)}}:
            return sees
    return None


def _read_prices(pricing: Any) -> dict[str, str] | None:
    """OpenRouter's, in USD a token. It gives -1 where the price depends on the model that it picks."""
    prices = {}
    for ours, theirs in _PRICES.items():
        with suppress(ArithmeticError, LookupError, TypeError):
            if 0 <= (price := Decimal(str(pricing[theirs])).scaleb(6)) < 10**6:
                prices[ours] = f"{round(price, 9).normalize():f}"
    return prices if {"input", "output"} <= prices.keys() else None
