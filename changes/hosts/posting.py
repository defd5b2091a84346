"""Puts text on a host, where it is read by people who are not members and acted on by the host itself."""

import re

from changes.hosts.base import Client
from changes.hosts.facts import Topic
from changes.hosts.models import Tie
from tenants.problems import Unreachable

_TAG_START = "<!-- countersign:"
_JOINER = "\u2060"  # it is not seen, and it parts a sign from what would give it meaning
_SIGNS = re.compile(
    r"@|<(?=\S)|&(?=[#\w])"  # mentions, HTML and the entities that could spell either
    r"|!(?=[\[\d])|\](?=[(:\[])"  # images, which the host would fetch, and links that hide where they lead
    r"|#(?=[\\\d])|\bGH-(?=\d)|/(?:issues|work_items)/(?=\d)",  # references, with which a merge closes issues
    re.IGNORECASE,
)


def inert(text: str) -> str:
    return _SIGNS.sub(lambda sign: sign[0] + _JOINER, text)


def one_line(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return inert(line if len(line) <= longest else f"{line[: longest - 1]}…")


def quoted(text: str, longest: int) -> str:
    """No line of a quotation begins with a slash, as GitLab's quick actions do, and an open fence ends with it."""
    text = text.strip()
    lines = inert(text if len(text) <= longest else f"{text[: longest - 1]}…").splitlines()
    return "\n".join(f"> {line}".rstrip() for line in lines)


def code(text: str) -> str:
    return f"`{one_line(text, 300).replace('`', chr(0x2CB))}`"


def tag(*names: str) -> str:
    """Unseen on the page."""
    return f"{_TAG_START}{':'.join(names)} -->"


def is_tagged(text: str) -> bool:
    return text.startswith(_TAG_START)


def post_once(
    client: Client, tie: Tie, topic: Topic, name: str, text: str, known: int | None, *, maybe_posted: bool
) -> int:
    """Makes the comment of that name say `text`, and returns its id. One that someone has deleted stays so."""
    body = f"{tag(name)}\n{text}"
    if known is None and maybe_posted:
        own = (each for each in client.comments(tie, topic) if each.author.id == tie.host.account_id)
        known = next((each.id for each in own if each.text.startswith(tag(name))), None)
    if known is None:
        return client.add_comment(tie, topic, body)
    try:
        client.edit_comment(tie, topic, known, body)
    except Unreachable as problem:
        if problem.code != "host_not_found":
            raise
    return known
