"""Tells a command from a prompt. A command is the whole message, so `list the callers` is a prompt."""

import re
from typing import NamedTuple

from agents.triggers.chat.chinese import COMMANDS, IN, ON

_COLON = r"(?::(?=\s|$)|\uff1a)"
_ID = r"`?([0-9a-f]{6,24})`?"
_WHERE = re.compile(rf"(?:in\s+|{IN}\s*)([^\n:\uff1a]{{1,360}}){_COLON}(.*)", re.IGNORECASE | re.DOTALL)
_BRANCH = re.compile(rf"(.+) (?:on|{ON}) (\S+)")
_ARGUMENTS = {
    "help": "()",
    "list": "()",
    "repos": "()",
    "stop": "()",
    "switch": rf"(?:\s*+{_ID})?",
    "archive": rf"(?:\s*+{_ID})?",
    "new": rf"(?:\s*+{_COLON}(.*)|\s*+((?:(?<=\s)in\s|{IN})[^\n:\uff1a]{{1,360}}{_COLON}.*))?",
}
_FORMS = {
    name: re.compile(rf"/?(?:{name}|{COMMANDS[name]}){arguments}", re.IGNORECASE | re.DOTALL)
    for name, arguments in _ARGUMENTS.items()
}


class Command(NamedTuple):
    name: str
    argument: str = ""


class Task(NamedTuple):
    prompt: str
    where: str = ""


def unquoted(text: str) -> str:
    """A command that is copied from a page often keeps its format as code."""
    return text.strip("`").strip() if text.startswith("`") and text.endswith("`") else text


def command_in(text: str) -> Command | None:
    for name, form in _FORMS.items():
        if found := form.fullmatch(unquoted(text)):
            return Command(name, "".join(filter(None, found.groups())).strip())
    return None


def task_in(text: str) -> Task:
    """`in REPOSITORY: prompt`, or a bare prompt."""
    found = _WHERE.fullmatch(text)
    return Task(found[2].strip(), found[1].strip()) if found else Task(text)


def readings_of(where: str) -> list[tuple[str, str]]:
    """The repository and branch that it may name, the likelier first."""
    found = _BRANCH.fullmatch(where)
    return [(where, ""), *([(found[1], found[2])] if found else [])]
