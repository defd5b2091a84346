"""Finds whom a comment addresses, as its reader sees it: not in a quotation, in code or in an HTML comment."""

import re
from dataclasses import dataclass

LONGEST = 20_000
_MENTION = re.compile(r"(?<![\w@/.`-])@([\w-]+(?:[./][\w-]+)*)")
_FENCED_QUOTE = re.compile(r"^>>>[ \t]*\n(.*?)^>>>[ \t]*$", re.MULTILINE | re.DOTALL)  # GitLab's


@dataclass(frozen=True)
class Reading:
    mentioned: tuple[str, ...]  # in lower case
    own: str  # the writer's words
    quoted: str  # which may be anyone's


def read(text: str) -> Reading:
    from markdown_it import MarkdownIt  # noqa: PLC0415 - slow to load, and few processes need it

    text = re.sub(r"\r\n?", "\n", text[:LONGEST])
    text = _FENCED_QUOTE.sub(lambda quote: "".join(f"> {line}\n" for line in quote[1].split("\n")), text)
    mentioned: list[str] = []
    quoted: set[int] = set()
    for token in MarkdownIt("commonmark").parse(text):
        if token.type == "blockquote_open" and token.map:
            quoted.update(range(*token.map))
        elif token.type == "inline" and token.map and token.map[0] not in quoted:
            plain = (child.content for child in token.children or () if child.type == "text")
            mentioned += [name.lower() for words in plain for name in _MENTION.findall(words)]
    lines = list(enumerate(text.split("\n")))
    own, others = ("\n".join(line for index, line in lines if (index in quoted) == kind) for kind in (False, True))
    return Reading(tuple(mentioned), own.strip(), others.strip())


def without_greeting(text: str, name: str) -> str:
    return re.sub(rf"\A\s*@{re.escape(name)}(?![\w-])[\s,:]*", "", text, flags=re.IGNORECASE)
