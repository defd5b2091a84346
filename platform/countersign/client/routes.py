"""Any route of the API, untyped. `Client` builds on it."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar
from urllib.parse import parse_qsl, quote, urlsplit

from countersign.client.errors import Misconfigured, NotFound, UnexpectedAnswer
from countersign.client.results import Named
from countersign.client.transport import OnRetry, Transport

_Named = TypeVar("_Named", bound=Named)


def path_to(*parts: str) -> str:
    """Whatever an id holds, it stays one segment of the path."""
    return "/api/" + "/".join(quote(part, safe="", errors="replace").replace(".", "%2E") or "-" for part in parts)


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def pick(among: Iterable[_Named], name: str, what: str) -> _Named:
    """By id or by name."""
    names = []
    for each in among:
        if name in (each.id, each.name):
            return each
        names.append(each.name)
    choices = f"Choose one of: {', '.join(sorted(names)[:20])}." if names else "Ask an admin for one."
    raise NotFound(f"There is no {what} {name} that you may use. {choices}", 404, "not_found")


class Routes:
    def __init__(self, url: str, token: str, *, patience: float = 300, on_retry: OnRetry | None = None) -> None:
        """`patience` is the seconds for which a request is tried again. `on_retry` hears each cause and pause."""
        self._transport = Transport(url, token, patience, on_retry)
        self.url = self._transport.url

    def report_retries(self, on_retry: OnRetry) -> None:
        self._transport.on_retry = on_retry

    @classmethod
    def from_environment(cls, *, patience: float = 300, on_retry: OnRetry | None = None) -> Self:
        url, token = (os.environ.get(f"COUNTERSIGN_{name}", "").strip() for name in ("URL", "TOKEN"))
        if not (url and token):
            raise Misconfigured("Set COUNTERSIGN_URL and COUNTERSIGN_TOKEN.")
        return cls(url, token, patience=patience, on_retry=on_retry)

    def request(
        self, method: str, path: str, /, body: Any = None, *, idempotency_key: str | None = None, **query: Any
    ) -> Any:
        """`body` goes as JSON, unless it is bytes. Returns the answer's JSON."""
        if not path.startswith("/"):
            raise ValueError("Give a path, such as /api/repos.")
        return self._transport.call(method.upper(), path, body, query, idempotency_key)

    def rows(self, path: str, /, **query: Any) -> Iterator[dict[str, Any]]:
        """A list's rows, a page at a time. Of `next` it takes only the query, so the token goes to no other host."""
        while True:
            page = self.request("GET", path, **query)
            if not (isinstance(page, dict) and isinstance(page.get("results"), list)):
                raise UnexpectedAnswer(f"{self.url}{path} answered with no list.")
            yield from page["results"]
            if not page.get("next"):
                return
            query = dict(parse_qsl(urlsplit(page["next"]).query))

    def session_url(self, session_id: str) -> str:
        return f"{self.url}/sessions/{session_id}"

    def review_url(self, change_id: str) -> str:
        return f"{self.url}/changes/{change_id}"
