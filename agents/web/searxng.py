"""Asks a SearXNG, through its JSON format."""

import re
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic import BaseModel, ValidationError

from agents.web import requests
from agents.web.addresses import canonical, on_list
from agents.web.models import WebAccess
from tenants.problems import Invalid, Unreachable
from tenants.vault import reveal

# SearXNG takes such a word as an order: to ask another engine, to redirect, or to change the language or the timeout.
_ORDER = re.compile(r"(?<!\S)[!:<]\S*")
_ADVICE = {
    401: "It wants a key, or another one.",
    403: "Add json to search.formats in its settings.yml, or check the key.",
    404: "Give the address of its front page.",
    429: "Its limiter turns programs away. Put this server's address on its pass_ip list.",
}


class _Answer(BaseModel):
    results: list[Any]
    unresponsive_engines: list[tuple[str, str]] = []


class Hit(BaseModel):
    url: str
    title: str
    content: str | None = None


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    unlisted: int  # left out
    malformed: int
    failed_engines: list[tuple[str, str]]


def search(access: WebAccess, query: str, interrupted: Callable[[], bool]) -> Found:
    answer, hits = _ask(access, query, interrupted), list[Hit]()
    for result in (results := answer.results[:200]):
        with suppress(ValidationError, Invalid):
            hit = Hit.model_validate(result)
            hits.append(hit.model_copy(update={"url": canonical(hit.url)}))
    shown = [hit for hit in hits if access.unlisted_results or on_list(hit.url, access.hosts)]
    return Found(shown, len(hits) - len(shown), len(results) - len(hits), answer.unresponsive_engines[:10])


def _ask(access: WebAccess, query: str, interrupted: Callable[[], bool]) -> _Answer:
    """By POST, which keeps the query out of access logs."""
    headers = {"Accept": "application/json"}
    if key := reveal(access.search_secret):
        headers["Authorization"] = f"Basic {b64encode(key.encode()).decode()}" if ":" in key else f"Bearer {key}"
    url = f"{access.search_url.rstrip('/').removesuffix('/search')}/search"
    form = {"q": _ORDER.sub(r'"\g<0>"', query), "format": "json"}
    request = httpx2.Request("POST", url, data=form, headers=headers)
    reply = requests.send(request, lambda _: True, requests.SECONDS, interrupted)
    if reply.status != httpx2.codes.OK:
        advice = "Give the address that it redirects to." if reply.location else _ADVICE.get(reply.status, "")
        raise Unreachable("search_refused", f"The search service answered {reply.status}. {advice}".strip())
    try:
        return _Answer.model_validate_json(reply.body)
    except ValidationError:
        raise Unreachable("bad_answer", "The search service's answer is not SearXNG's JSON. Check its URL.") from None
