"""The SDKs' requests leave through here, and so keep the egress rule."""

from collections.abc import Mapping
from typing import Any

import httpx2

from agents.triggers.chat.interface import Later
from audit.redaction import clean_text
from tenants import outbound
from tenants.outages import release_connection
from tenants.problems import Invalid, Unreachable
from tenants.retrying import retry_after
from tenants.strict_json import read_json

USUAL_QUIET = 30
LONGEST_QUIET = 900


def send(method: str, url: str | httpx2.URL, headers: Mapping[str, str], body: bytes | None) -> httpx2.Response:
    """Returns an answer that holds a JSON object. No redirect is followed."""
    release_connection()
    try:
        with outbound.client() as http:
            response = http.request(method, url, headers=headers, content=body)
    except Unreachable as problem:
        raise Later(problem.code, problem.detail) from None
    except httpx2.RequestError as error:
        cause = type(error).__name__  # its text may quote a header
        raise Later("chat_unreachable", f"The chat's API did not answer ({cause}). Check its URL.") from None
    if response.status_code == 429:
        raise rate_limited(response.headers)
    if response.status_code >= 500:
        raise Later("chat_unreachable", f"The chat's API answered {response.status_code}. Try again later.")
    try:
        if isinstance(read_json(response.text), dict):
            return response
    except ValueError:
        pass
    raise not_the_api()


def rate_limited(headers: Mapping[str, str]) -> Later:
    asked = retry_after(headers, "x-ogw-ratelimit-reset")  # Feishu's
    seconds = USUAL_QUIET if asked is None else min(max(asked, 1), LONGEST_QUIET)
    return Later("chat_rate_limited", f"The chat limits this app's calls. Try again in {seconds:g} s.", seconds)


def not_the_api() -> Invalid:
    return Invalid("not_a_chat_api", "That server does not answer as the chat's API does. Check the API's URL.")


def name_in(value: Any) -> str:
    """An id, a name or a token that an answer must hold."""
    if not (isinstance(value, str) and 0 < len(value) <= 100 and value == clean_text(value)):
        raise not_the_api()
    return value


def quoted(value: Any) -> str:
    return clean_text(str(value)[:200])
