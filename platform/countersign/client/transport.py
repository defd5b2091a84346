"""Sends a request until it is answered. A POST keeps its Idempotency-Key, so that it is carried out once."""

import json
import os
import re
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException, HTTPResponse
from typing import Any, TypeVar
from urllib.parse import urlencode

from countersign.client.dialling import Dialler, server_url
from countersign.client.errors import ApiError, Misconfigured, UnexpectedAnswer, Unreachable, error_for

ANSWER_SECONDS = 150  # a commit pushes, and a new session may wait for a first fetch
FIRST_CONTACT_SECONDS = 3  # a server that has never answered is more likely a wrong URL
BROKEN = (OSError, HTTPException)
_PASSING = ("rate_limited", "decoders_busy", "too_many_streams", "idempotency_in_progress", "unavailable")
_UNANSWERED = ("idempotency_in_progress", "idempotency_answer_lost")
_PASSING_AT_A_PROXY = (408, 429, 502, 503, 504)
_Read = TypeVar("_Read")
OnRetry = Callable[[str, float], None]


def pauses() -> Iterator[float]:
    """Uneven, so that clients which lost the server together do not come back together."""
    longest = 0.2
    while True:
        yield longest * (1 - os.urandom(1)[0] / 512)
        longest = min(longest * 2, 5)


class Transport:
    def __init__(self, url: str, token: str, patience: float, on_retry: OnRetry | None) -> None:
        self.url, self._patience, self._has_answered = server_url(url), patience, False
        if not re.fullmatch(r"[!-~]+", token := token.strip()):
            raise Misconfigured("The token is empty, or holds a space or a character that no token has. Copy it again.")
        self.on_retry, self._dialler = on_retry or (lambda cause, seconds: None), Dialler(self.url)
        self._headers = {"Authorization": f"Bearer {token}", "User-Agent": "countersign", **self._dialler.headers}

    def call(
        self,
        method: str,
        path: str,
        body: Any,
        query: Mapping[str, Any],
        idempotency_key: str | None,
        recover: Callable[[], Any] = lambda: None,
    ) -> Any:
        """`recover` may find what a POST made, for when the server died before it could keep its answer."""
        headers = {"Accept": "application/json"}
        if body is not None:
            headers["Content-Type"] = "application/octet-stream" if isinstance(body, bytes) else "application/json"
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
        if method == "POST":
            headers["Idempotency-Key"] = idempotency_key or os.urandom(16).hex()
        if given := {name: value for name, value in query.items() if value is not None}:
            path = f"{path}?{urlencode(given, errors='replace')}"

        def attempt() -> Any:
            try:
                with self._exchange(method, path, body, headers, ANSWER_SECONDS) as response:
                    text = response.read()
            except ApiError as refusal:
                if refusal.code in _UNANSWERED and (found := recover()):
                    return found
                raise
            try:
                return json.loads(text) if text else None
            except ValueError:
                raise self._not_the_api("with something that is not JSON") from None

        return self._persist(attempt)

    def stream(self, path: str, quiet_seconds: float) -> Iterator[bytes]:
        """The lines of one connection. It ends without a word when that does."""

        def lines() -> Iterator[bytes]:
            with self._exchange("GET", path, None, {"Accept": "text/event-stream"}, quiet_seconds) as response:
                if response.headers.get_content_type() != "text/event-stream":
                    raise self._not_the_api("with no stream of events")
                yield b""
                yield from response

        def attempt() -> Iterator[bytes]:
            next(opened := lines())
            return opened

        try:
            yield from self._persist(attempt)
        except BROKEN:
            return

    @contextmanager
    def _exchange(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str], seconds: float
    ) -> Iterator[HTTPResponse]:
        with closing(self._dialler.connect(seconds)) as connection:
            connection.request(method, self._dialler.prefix + path, body, self._headers | headers)
            with connection.getresponse() as response:
                self._has_answered = True
                if response.status >= 300:
                    raise self._refusal(response)
                yield response

    def _persist(self, attempt: Callable[[], _Read]) -> _Read:
        failing_since, waits = None, pauses()
        while True:
            error: ApiError | Unreachable
            try:
                return attempt()
            except ssl.SSLCertVerificationError as fault:
                mend = "For a private authority, name its certificate in SSL_CERT_FILE."
                raise Unreachable(f"{self.url} is not trusted ({fault.verify_message}). {mend}") from None
            except (*BROKEN, UnicodeError) as fault:
                cause = getattr(fault, "strerror", None) or str(fault) or type(fault).__name__
                error, pause = Unreachable(f"{self.url} cannot be reached{self._dialler.way} ({cause})."), next(waits)
            except ApiError as refusal:
                if not (refusal.code in _PASSING or (not refusal.problem and refusal.status in _PASSING_AT_A_PROXY)):
                    raise
                error, pause = refusal, max(refusal.retry_after or 0, next(waits))
            failing_since = failing_since or time.monotonic()
            patience = self._patience if self._has_answered else min(self._patience, FIRST_CONTACT_SECONDS)
            if time.monotonic() + pause > failing_since + patience:
                raise error
            self.on_retry(error.detail, pause)
            time.sleep(pause)

    def _refusal(self, response: HTTPResponse) -> ApiError | UnexpectedAnswer:
        status, wait = response.status, _seconds_in(response.headers.get("Retry-After", ""))
        if status < 400:  # never followed, since the token would go along
            return self._not_the_api(f"with a redirect to {response.headers.get('Location', '').partition('?')[0]}")
        try:
            problem = json.loads(response.read(2**20))
            return error_for(status)(str(problem["detail"]), status, str(problem["code"]), problem, wait)
        except (KeyError, TypeError, ValueError):
            mend = " Check the URL, and any proxy in between." * (status not in _PASSING_AT_A_PROXY)
            answered = f"{status} {response.reason}{self._dialler.way}"
            detail = f"{self.url} answered {answered}, and not in the API's words.{mend}"
            return error_for(status)(detail, status, f"http_{status}", None, wait)

    def _not_the_api(self, how: str) -> UnexpectedAnswer:
        return UnexpectedAnswer(f"{self.url} answered {how}. Check that it is the URL of a Countersign server.")


def _seconds_in(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}", retry_after := retry_after.strip()):
        return float(retry_after)
    try:
        return max(0, mktime_tz(when) - time.time()) if (when := parsedate_tz(retry_after)) else None
    except (OverflowError, ValueError):
        return None
