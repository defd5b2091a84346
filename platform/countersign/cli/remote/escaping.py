"""Keeps others' text as text: it can neither drive a terminal nor give a CI runner a command."""

import json
import re
import unicodedata
from typing import Any

_UNUSUAL = re.compile(r"[^\t\n -~]")
_JOINERS = "\u200c\u200d"  # emoji and several scripts need them
# A runner compares by Unicode collation, which passes over some characters. So any outside ASCII may lie in between.
_AT_THE_START = re.compile(r"^([^\n!-~]*+:[^\0-\x7f]*+):", re.MULTILINE)  # GitHub, Gitea: ::name::
_ANYWHERE = re.compile(r"(#[^\0-\x7f]*+#(?:[A-Za-z]|[^\0-\x7f])*+)\[")  # GitHub, Azure, TeamCity: ##name[


def visible(text: str) -> str:
    """Spells out control, invisible and direction-changing characters, but for the tab and the line feed."""

    def spell(found: re.Match[str]) -> str:
        each, before = found[0], text[found.start() - 1 : found.start()]
        if each.isprintable() or unicodedata.category(each) == "Zs" or (each in _JOINERS and not before.isascii()):
            return each
        return ascii(each)[1:-1]

    return _UNUSUAL.sub(spell, text)


def for_a_log(text: str) -> str:
    """Also breaks up what a runner would obey, with a space. It must be given whole lines."""
    return _AT_THE_START.sub(r"\1 :", _ANYWHERE.sub(r"\1 [", visible(text)))


def one_line(text: str, longest: int = 160) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[: longest - 3]}..."


def as_json(value: Any) -> str:
    """The same value to a parser, on one line of printable ASCII with no `##`."""
    return re.sub("(?<=#)#", r"\\u0023", json.dumps(value))
