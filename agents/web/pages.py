"""Reads a page as text, by way of its redirects."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

import httpx2

from agents.tools.apart import call_apart
from agents.web import requests
from agents.web.addresses import canonical, check_listed
from tenants.problems import Invalid, Unreachable

MOST_REDIRECTS = 5
CONVERTING_SECONDS = 20
_ACCEPT = "text/markdown, text/html;q=0.9, text/plain;q=0.8, application/json;q=0.8, */*;q=0.1"
_HTML = ("text/html", "application/xhtml+xml")
_TEXT = re.compile(r"text/.+|application/(?:.+\+|x-)?(?:json|ndjson|xml|yaml|toml|javascript|sh|sql)")
_MEDIA_TYPE = re.compile(r"\s*([\w.+-]{1,30}/[\w.+-]{1,80})", re.ASCII)


@dataclass(frozen=True)
class Page:
    urls: list[str]  # each that was asked for
    status: int
    size: int = 0
    text: str = ""
    onward: str | None = None  # a redirect that was not followed


def read_page(
    url: str, hosts: Sequence[str], may_follow: Callable[[str], bool], interrupted: Callable[[], bool]
) -> Page:
    urls, deadline = [url], time.monotonic() + requests.SECONDS
    check_listed(url, hosts)
    while True:
        request = httpx2.Request("GET", urls[-1], headers={"Accept": _ACCEPT})
        reply = requests.send(request, _is_text, max(round(deadline - time.monotonic(), 1), 0), interrupted)
        if reply.location is None:
            return Page(urls, reply.status, len(reply.body), _text_of(reply, urls[-1], interrupted))
        if len(urls) > MOST_REDIRECTS:
            raise Unreachable("too_many_redirects", f"It redirects more than {MOST_REDIRECTS} times.")
        onward = _destination(urls[-1], reply.location)
        check_listed(onward, hosts, "It redirects, and ")
        if not may_follow(onward):
            return Page(urls, reply.status, onward=onward)
        urls.append(onward)


def _destination(url: str, location: str) -> str:
    try:
        return canonical(urljoin(url, location))
    except (Invalid, ValueError):
        raise Unreachable("bad_redirect", "It redirects to something that is not a plain web address.") from None


def _media_type(content_type: str) -> str:
    return found[1].lower() if (found := _MEDIA_TYPE.match(content_type)) else ""


def _is_text(content_type: str) -> bool:
    return bool(_TEXT.fullmatch(_media_type(content_type)))


def _text_of(reply: requests.Reply, url: str, interrupted: Callable[[], bool]) -> str:
    from w3lib.encoding import html_to_unicode  # noqa: PLC0415 - only at first use

    kind = _media_type(reply.content_type)
    if not _is_text(kind) and reply.status == httpx2.codes.OK:
        raise Invalid("not_text", f"It is {kind or 'of no stated type'}. Only HTML, JSON and other text can be read.")
    _, text = html_to_unicode(reply.content_type, reply.body)
    if kind not in _HTML:
        return text
    return str(call_apart("agents.web.markdown:from_html", {"html": text, "url": url}, CONVERTING_SECONDS, interrupted))
