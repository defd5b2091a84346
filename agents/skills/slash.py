"""Slash commands. Text is one only if its first word names a template or a skill, so a path is left alone."""

import re

from django.db.models import F, Q, QuerySet

from agents.events import LONGEST_TEXT
from agents.models import Session
from agents.skills.models import NAME, Template
from agents.skills.shelf import shelf_of
from changes.git.mirror import Mirror
from changes.staging import open_workspace
from tenants.access import rights_of
from tenants.models import Member
from tenants.problems import Invalid, TooLarge

_COMMAND = re.compile(rf"/({NAME})(?:\s+(.*))?", re.DOTALL)
_PLACEHOLDER = re.compile(r"\$(\$?)(ARGUMENTS(?![A-Za-z0-9_])|@|[1-9](?![0-9]|[.,][0-9]))")  # not a price
# A quotation mark counts only around a whole argument, so that an apostrophe or a backslash is just text.
_ARGUMENT = re.compile(r""""([^"]*)"(?!\S)|'([^']*)'(?!\S)|“([^“”]*)”(?!\S)|(\S+)""")


def templates_of(member: Member) -> QuerySet[Template]:
    """A member's own comes before the tenant's of the same name."""
    mine = Template.objects.filter(Q(member=member) | Q(member=None))
    return mine.order_by("name", F("member").asc(nulls_last=True))


def expand(text: str, session: Session, member: Member) -> str:
    if not (command := _COMMAND.fullmatch(text)):
        return text
    name, arguments = command[1], command[2] or ""
    if template := templates_of(member).filter(name=name).first():
        return fill(template.text, arguments)
    workspace = open_workspace(Mirror(session.repository), session.change, rights_of(member, session.repository))
    if name in shelf_of(workspace).skills:  # the agent loads it, so that this read is guarded and recorded as any is
        return f"Use the skill {name}.\n\n{arguments}".strip()
    return text


def fill(template: str, arguments: str) -> str:
    """In one pass, so an argument is never read as a placeholder. With no placeholder, the arguments follow."""
    words = ["".join(groups) for groups in _ARGUMENT.findall(arguments)]
    values = {"ARGUMENTS": arguments, "@": arguments, **{str(place): word for place, word in enumerate(words[:9], 1)}}
    used = [name for escaped, name in _PLACEHOLDER.findall(template) if not escaped]
    if len(template) + sum(len(values.get(name, "")) for name in used or ["@"]) > LONGEST_TEXT:
        raise TooLarge("text_too_long", f"With its template, this has over {LONGEST_TEXT:,} characters. Shorten it.")
    filled = _PLACEHOLDER.sub(lambda found: f"${found[2]}" if found[1] else values.get(found[2], ""), template)
    if not (filled := (filled if used else f"{filled}\n\n{arguments}").strip()):
        raise Invalid("arguments_missing", "That template is empty without arguments. Write them after its name.")
    return filled
