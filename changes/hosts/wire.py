"""HTTP to a host's API. Its token goes to that API's origin and nowhere else, whatever a link or a redirect says."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from math import ceil
from typing import Any, TypeVar

import httpx2
from django.db.models import QuerySet
from django.utils import timezone

from audit.redaction import clean_text
from changes.hosts.facts import MISSHAPEN
from changes.hosts.models import GitHost
from tenants import outbound
from tenants.alerts import raise_alert
from tenants.outages import release_connection
from tenants.problems import Problem, TooMany, Unreachable
from tenants.retrying import retry_after
from tenants.vault import redactor_of

LARGEST_ANSWER = 16 * 2**20
LARGEST_LOG = 256 * 2**20
LOG_SECONDS = 60
MOST_PAGES = 50
MOST_REDIRECTS = 3
LONGEST_REST = 3600
_PASSING = ("host_unreachable", "host_rate_limited", "unknown_host", "repository_unreachable", "repository_timeout")
_Read = TypeVar("_Read")


def passes(problem: Problem) -> bool:
    """Whether the same request may well work later, with nothing mended."""
    return problem.code in _PASSING


def pause_after(problem: Problem, failures: int) -> float:
    """In seconds: what the host asked for, or else twice as long each time."""
    return float(max(problem.extra.get("retry_after", 0), min(5 * 2 ** min(failures, 10), LONGEST_REST)))


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


class Wire:
    def __init__(self, host: GitHost, api: str, token: str, headers: Mapping[str, str]) -> None:
        self._host, self._api, self._token, self._headers = host, api, token, headers

    def call(self, method: str, path: str, read: Callable[[Any], _Read], body: Any = None) -> _Read:
        """`read` is given the answer's JSON."""
        with self._answer(method, httpx2.URL(self._api + path), body) as response:
            return self._read(response, read)

    def send(self, method: str, path: str, body: Any = None) -> None:
        with self._answer(method, httpx2.URL(self._api + path), body):
            pass

    def pages(self, path: str, read: Callable[[Any], list[_Read]], most: int = MOST_PAGES) -> Iterator[_Read]:
        """Takes only the query from each next link: a host behind a proxy often names another address in it."""
        url = httpx2.URL(self._api + path)
        for _ in range(most):
            with self._answer("GET", url) as response:
                items, following = self._read(response, read), response.links.get("next", {}).get("url")
                query = httpx2.URL(following).query if following else b""
            yield from items
            if not query:
                return
            url = url.copy_with(query=query)

    def tail(self, path: str, size: int) -> str:
        """The end of a text of any length."""
        kept = b""
        with self._answer("GET", httpx2.URL(self._api + path), is_log=True) as response:
            for piece in response.iter_bytes():
                kept = (kept + piece)[-size:]
        whole_lines = kept.partition(b"\n")[2] if len(kept) == size else kept  # half a secret would not be known
        return clean_text(whole_lines.decode(errors="replace"))

    @contextmanager
    def _answer(self, method: str, url: httpx2.URL, body: Any = None, *, is_log: bool = False) -> Iterator[Any]:
        self._check_rested()
        release_connection()
        home, seconds = _origin(url), LOG_SECONDS if is_log else 15
        try:
            with outbound.client(LARGEST_LOG if is_log else LARGEST_ANSWER) as client:
                for _ in range(MOST_REDIRECTS + 1):
                    headers = self._headers if _origin(url) == home else {}
                    with client.stream(method, url, json=body, headers=headers, timeout=seconds) as response:
                        if not response.has_redirect_location:
                            self._check(response, own=bool(headers))
                            yield response
                            return
                    url = url.join(response.headers["Location"])
                    repeatable = method == "GET" or response.status_code in (307, 308)
                    if not repeatable or not (is_log or _origin(url) == home):
                        break
        except (httpx2.RequestError, httpx2.InvalidURL) as error:
            raise Unreachable(
                "host_unreachable",
                f"{self._host.name} did not answer: {error or type(error).__name__}. Check its URL, and that it is up.",
            ) from None
        raise Unreachable("host_moved", f"{self._host.name} redirects elsewhere. Add it with its final URL.")

    def _read(self, response: httpx2.Response, read: Callable[[Any], _Read]) -> _Read:
        response.read()
        try:
            return read(response.json())
        except (*MISSHAPEN, RecursionError):
            raise Unreachable(
                "host_answer_unknown",
                f"{self._host.name} did not answer as a {self._host.kind} API does. Check its URL and its kind.",
            ) from None

    def _check(self, response: httpx2.Response, *, own: bool) -> None:
        if response.is_success:
            if own and self._host.token_refused_at:
                self._host.token_refused_at = None
                self._row.update(token_refused_at=None)
            return
        name, status, words = self._host.name, response.status_code, self._words_of(response)
        said = f" It said: {words}" if words else ""
        if status >= 500 or not own:
            raise Unreachable("host_unreachable", f"{name} answered {status}. Try again later.")
        if seconds := _rest_asked(response, words):
            self._host.resting_until = timezone.now() + timedelta(seconds=seconds)
            self._row.update(resting_until=self._host.resting_until)
            self._check_rested()
        if status == 401:
            raise self._refused_token(said)
        if status == 403:
            advice = "Give its account that right on the repository, and the token the scope for it."
            raise Unreachable("host_forbids", f"{name} does not let the token do this. {advice}{said}")
        if status in (404, 410):
            advice = "Check the URL, and that the token's account may see it."
            raise Unreachable("host_not_found", f"{name} has no such thing, or hides it. {advice}")
        raise Unreachable("host_refused", f"{name} refused the request ({status}).{said}")

    @property
    def _row(self) -> QuerySet[GitHost]:
        """Not once its token has been replaced, nor while a new one is tried."""
        return GitHost.objects.filter(pk=self._host.pk, secret=self._host.secret_id).exclude(secret=None)

    def _check_rested(self) -> None:
        until = self._host.resting_until
        if until and (seconds := ceil((until - timezone.now()).total_seconds())) > 0:
            detail = f"{self._host.name} limits the token's requests, and takes more from {until:%H:%M:%S} UTC."
            raise TooMany("host_rate_limited", detail, retry_after=seconds)

    def _refused_token(self, said: str) -> Problem:
        detail = f"{self._host.name} refused the token. It has expired, was revoked or is mistyped."
        detail += " An admin gives a new one under Settings, Integrations." if self._host.secret_id else ""
        if self._row.filter(token_refused_at=None).update(token_refused_at=timezone.now()):
            facts = {"git_host_id": self._host.id, "name": self._host.name}
            raise_alert("git_host_token", detail, key=f"git-host-token:{self._host.secret_id}", facts=facts)
        return Unreachable("host_token_refused", detail + said)

    def _words_of(self, response: httpx2.Response) -> str:
        """Only from the fields that these APIs have, so that no other server's page can be read this way."""
        response.read()
        with suppress(*MISSHAPEN, RecursionError):
            answer = response.json()
            reasons = [each.get("message") for each in answer.get("errors") or () if isinstance(each, dict)]
            first = answer.get("message") or answer.get("error_description") or answer.get("error")
            words = " ".join(str(each) for each in (*(first if isinstance(first, list) else [first]), *reasons) if each)
            return clean_text(redactor_of([self._token]).known(words))[:300]
        return ""


def _rest_asked(response: httpx2.Response, words: str) -> int:
    """In seconds. GitHub answers a spent limit with 403 or 429, and wants a minute when it names no time."""
    headers, status = response.headers, response.status_code
    spent = headers.get("x-ratelimit-remaining", headers.get("ratelimit-remaining")) == "0"
    if status != 429 and not (status == 403 and (spent or "retry-after" in headers or "rate limit" in words.lower())):
        return 0
    seconds, reset = retry_after(headers), headers.get("x-ratelimit-reset", headers.get("ratelimit-reset", ""))
    if seconds is None:
        seconds = int(reset) - time.time() if spent and re.fullmatch(r"[0-9]{1,12}", reset) else 60
    return ceil(min(max(seconds, 1), LONGEST_REST))
