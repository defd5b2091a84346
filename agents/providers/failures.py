"""Sorts an endpoint's failures by who can act on them. Codes decide where a vendor has them, and words only if not."""

import json
import re
import string
from collections.abc import Mapping
from typing import Any

import httpx2

from agents.providers.base import ModelError
from audit.redaction import clean_text
from tenants.retrying import retry_after

_BILLING_CODES = {
    *("insufficient_quota", "billing_hard_limit_reached", "billing_not_active"),  # OpenAI
    *("billing_error", "exceeded_current_quota_error", "1113", "Arrearage"),  # Anthropic, Kimi, GLM, Qwen
    "budget_exceeded",  # LiteLLM
}
_BILLING_WORDS = "credit balance is too low"  # Anthropic gives this the type of any other bad request
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|pass a valid API key")  # Gemini answers 400
_FILTER_CODES = {"content_filter", "content_policy_violation", "data_inspection_failed", "1301"}
_OVERFLOW_CODES = {"context_length_exceeded", "exceed_context_size_error", "request_too_large", "1261"}
_OVERFLOW_WORDS = re.compile(
    r"prompt is too long|input is too long|context window|maximum context length|model token limit"
    r"|available context size|input token count|exceed context limit|range of input length|maximum model length"
    r"|maximum prompt length|exceeds (the )?(max )?context length|reduce the length of the messages",
    re.IGNORECASE,
)
# An error inside a stream has no status of its own.
_STATUS_OF = {
    **dict.fromkeys(("invalid_request_error", "invalid_prompt"), 400),
    **dict.fromkeys(("rate_limit_error", "rate_limit_exceeded"), 429),
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "overloaded_error": 529,
}
_LONGEST_QUOTE = 1000
_OF_A_KEY = f"{string.ascii_letters}{string.digits}-_.~+/="
_DELAY_IN_BODY = re.compile(r'(?:retryDelay\\?": ?\\?"|retry in )(\d{1,9}(?:\.\d+)?)s')


def overflow(said: str = "") -> ModelError:
    advice = "Start a new session, which can take over this change, or choose a model with a larger window."
    return ModelError("context_overflow", f"The conversation no longer fits the model. {advice}{said}")


def filtered(said: str = "") -> ModelError:
    return ModelError("model_filtered", f"The vendor's content filter stopped the reply. Reword the prompt.{said}")


def bad_reply(what: str, *, retry: bool) -> ModelError:
    advice = "Check the API that is chosen, and the base URL, which usually ends in /v1."
    return ModelError("model_bad_reply", clean_text(f"The endpoint {what}. {advice}"), retry=retry)


def not_reached(url: httpx2.URL, error: Exception) -> ModelError:
    return ModelError(
        "model_unreachable",
        f"The model at {url.raw_host.decode()} could not be reached ({str(error) or type(error).__name__}). "
        "Check the base URL, and that the server is running.",
        retry=True,
        billed=not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError),
    )


def _error_fields(body: str) -> dict[str, Any]:
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return {"message": body}
    error = error[0] if isinstance(error, list) and error else error  # Gemini wraps it in a list
    error = error.get("error") or error if isinstance(error, dict) else error
    return error if isinstance(error, dict) else {"message": error}


def _shortened(message: str) -> str:
    """Never within a word, since half of a quoted key could no longer be masked."""
    return clean_text(message if len(message) <= _LONGEST_QUOTE else message[:_LONGEST_QUOTE].rstrip(_OF_A_KEY))


def _asked_wait(headers: Mapping[str, str], body: str) -> float | None:
    if re.fullmatch(r"\d{1,12}(\.\d+)?", milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if (seconds := retry_after(headers)) is not None:
        return seconds
    return float(found[1]) if (found := _DELAY_IN_BODY.search(body)) else None


def classify(status: int | None, body: str, headers: Mapping[str, str] | None = None) -> ModelError:
    """A `status` of None is an error sent inside an answer of 200, which may name its own."""
    error = _error_fields(body)
    codes = [str(error.get("code")), str(error.get("type"))]
    named = (int(code) if re.fullmatch(r"[45]\d\d", code) else _STATUS_OF.get(code) for code in codes)
    status = status or next(filter(None, named), 500)
    message = _shortened(" ".join(str(error.get("message") or body).split()))
    said = f" It said: {message}" if message else ""

    if status == 402 or _BILLING_CODES.intersection(codes) or _BILLING_WORDS in message:
        return ModelError("model_billing", f"The model's account is out of credit. Top it up.{said}")
    if _FILTER_CODES.intersection(codes):
        return filtered(said)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        return ModelError("model_auth_failed", f"The endpoint refused the API key ({status}). Check the key.{said}")
    if status != 429 and (status == 413 or _OVERFLOW_CODES.intersection(codes) or _OVERFLOW_WORDS.search(body)):
        return overflow(said)
    if status == 404 or 300 <= status < 400:
        advice = "Check the model's name, and the base URL, which usually ends in /v1."
        return ModelError("model_not_found", f"The endpoint answered {status}. {advice}{said}")
    if status in (408, 409, 429) or status >= 500:
        code = "model_rate_limited" if status == 429 else "model_unavailable"
        wait = _asked_wait(headers or {}, body)
        return ModelError(code, f"The endpoint answered {status}. Try again later.{said}", retry=True, wait=wait)
    return ModelError("model_refused", f"The endpoint refused the request ({status}). Check its settings.{said}")
