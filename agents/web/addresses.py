"""What may be in a request to the web. A URL has one spelling, which the list, the rules and the dialler all see."""

import re
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Sequence
from urllib.parse import unquote, unquote_plus

import httpx2

from audit.redaction import Redactor
from sandbox.proxy import check_entry, is_listed
from tenants.problems import Forbidden, Invalid

LONGEST_URL = 2000  # so that the record holds all of it
_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_NEEDS_NO_ESCAPE = re.compile(r"[A-Za-z0-9._~-]")


def canonical(text: str) -> str:
    """With its host in small ASCII letters, and no final dot, usual port, dot segment, needless escape or fragment."""
    try:
        url = httpx2.URL(text.strip())
        host = url.raw_host.decode("ascii").removesuffix(".")
        if url.scheme not in _PORTS or not _HOST.fullmatch(host) or not (url.port is None or 0 < url.port < 65536):
            raise Invalid("invalid_url", "That is not a web address. Write it as https://example.com/page.")
        if url.userinfo:
            raise Invalid("invalid_url", "A URL may hold no user name or password.")
        port = "" if url.port in (None, _PORTS[url.scheme]) else f":{url.port}"
        path = _ESCAPE.sub(_plainly, url.raw_path.decode("ascii")).replace("\\", "%5C")
        spelt = str(httpx2.URL(f"{url.scheme}://{host}{port}{path}"))
    except (httpx2.InvalidURL, UnicodeError):
        raise Invalid("invalid_url", "That URL cannot be read. Write it as https://example.com/page.") from None
    if len(spelt) > LONGEST_URL:
        raise Invalid("invalid_url", f"A URL may have {LONGEST_URL:,} characters.")
    return spelt


def _plainly(escape: re.Match[str]) -> str:
    return character if _NEEDS_NO_ESCAPE.fullmatch(character := unquote(escape[0])) else escape[0].upper()


def listed_form(entry: str) -> str:
    """Of what an admin typed, which may be in any script."""
    wildcard, name = ("*.", entry[2:]) if entry.startswith("*.") else ("", entry)
    name, colon, port = name.partition(":")
    if not name.isascii():
        name = httpx2.URL(canonical(f"https://{name}")).raw_host.decode()
    return check_entry(f"{wildcard}{name.removesuffix('.')}{colon}{port}")


def on_list(url: str, hosts: Sequence[str]) -> bool:
    parts = httpx2.URL(url)
    return is_listed(parts.raw_host.decode(), parts.port or _PORTS[parts.scheme], hosts)


def check_listed(url: str, hosts: Sequence[str], lead: str = "") -> None:
    if not on_list(url, hosts):
        raise Forbidden(
            "domain_not_listed",
            f"{lead}{httpx2.URL(url).netloc.decode()[:100]} is not among the domains that agents may read. "
            "An admin can add it under Connections.",
        )


def refuse_secrets(text: str, redactor: Redactor) -> None:
    """Against a slip, and the first things that an injected prompt would try. No list of disguises is complete."""
    readings = [each.lower().encode(errors="replace") for each in (text, unquote(text), unquote_plus(text))]
    for secret in redactor.values:
        whole = secret[: len(secret) // 3 * 3]  # whose Base64 is the same whatever follows
        forms = (secret, secret.hex().encode(), b64encode(whole), urlsafe_b64encode(whole))
        if any(form.lower() in reading for form in forms for reading in readings):
            raise Forbidden("secret_in_request", "That holds one of the organisation's secrets, so it was not sent.")
