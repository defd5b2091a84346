"""HTTP to a model endpoint: kept-open connections, the egress rule, and failures sorted by who can act."""

import json
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from time import time
from typing import Any

import httpx2

from agents.providers.base import ModelError
from tenants import outbound
from tenants.problems import Problem

_BILLING_CODES = {"insufficient_quota", "1113", "exceeded_current_quota_error"}
_OVERFLOW_PHRASES = (
    *("context_length_exceeded", "prompt is too long", "context window", "maximum context length"),
    *("model token limit", "available context size", "input token count"),
)
_GATEWAY_TIMEOUTS = (504, 524)  # the model behind may have done the work
_LONGEST_ERROR = 65536


@asynccontextmanager
async def post_for_stream(url: httpx2.URL, headers: Mapping[str, str], body: bytes) -> AsyncIterator[httpx2.Response]:
    request = httpx2.Request("POST", url, headers=headers, content=body)
    try:
        async with aclosing(await outbound.streaming_transport().handle_async_request(request)) as response:
            if response.status_code != 200:
                refusal = classify(response.status_code, await _error_text(response), response.headers)
                refusal.billed = response.status_code in _GATEWAY_TIMEOUTS
                raise refusal
            yield response
    except httpx2.SSEError as error:
        advice = "Check that the base URL is an OpenAI-compatible API, which usually ends in /v1."
        raise ModelError("model_bad_reply", f"The endpoint did not stream a reply ({error}) {advice}") from None
    except httpx2.RequestError as error:
        raise ModelError(
            "model_unreachable",
            f"The model at {url.raw_host.decode()} could not be reached ({str(error) or type(error).__name__}). "
            "Check the base URL, and that the server is running.",
            retry=True,
            billed=not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout),
        ) from None
    except ModelError:
        raise
    except Problem as problem:
        raise ModelError(problem.code, problem.detail, retry=problem.code == "unknown_host", billed=False) from None


async def _error_text(response: httpx2.Response) -> str:
    body = b""
    async for chunk in response.aiter_bytes():
        if len(body := body + chunk) > _LONGEST_ERROR:
            break
    return body.decode(errors="replace")


def _error_fields(body: str) -> dict[str, Any]:
    try:
        error = json.loads(body)
    except ValueError:
        return {"message": body}
    error = error[0] if isinstance(error, list) and error else error  # Gemini wraps it in a list
    error = error.get("error", error) if isinstance(error, dict) else error
    return error if isinstance(error, dict) else {"message": error}


def _asked_wait(value: str) -> float | None:
    if value.isdecimal():
        return float(value)
    with suppress(ValueError):
        return max(parsedate_to_datetime(value).timestamp() - time(), 0)
    return None


def classify(status: int | None, body: str, headers: Mapping[str, str] | None = None) -> ModelError:
    """A `status` of None is an error sent inside a stream, which may name its own."""
    error = _error_fields(body)
    codes = {str(error.get("code")), str(error.get("type"))}
    status = status or next((int(code) for code in codes if code.isdecimal() and len(code) == 3), 500)
    said = f" It said: {' '.join(str(error.get('message') or body).split())[:1000]}" if body.strip() else ""

    if status == 402 or codes & _BILLING_CODES:
        return ModelError("model_billing", f"The model's account is out of credit. Top it up.{said}")
    if status in (401, 403):
        return ModelError("model_auth_failed", f"The endpoint refused the API key ({status}). Check the key.{said}")
    if status != 429 and any(phrase in body.lower() for phrase in _OVERFLOW_PHRASES):
        advice = "Start a new session, which can take over this change, or choose a model with a larger window."
        return ModelError("context_overflow", f"The conversation no longer fits the model. {advice}{said}")
    if status == 404 or 300 <= status < 400:
        advice = "Check the model's name, and the base URL, which usually ends in /v1."
        return ModelError("model_not_found", f"The endpoint answered {status}. {advice}{said}")
    if status in (408, 409, 429) or status >= 500:
        code = "model_rate_limited" if status == 429 else "model_unavailable"
        wait = _asked_wait((headers or {}).get("retry-after", ""))
        return ModelError(code, f"The endpoint answered {status}. Try again later.{said}", retry=True, wait=wait)
    return ModelError("model_refused", f"The endpoint refused the request ({status}). Check its settings.{said}")
