"""Names, at the end of a commit's message, who asked for it, who reviewed it and which runs made it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tenants.models import Member
from tenants.problems import Invalid

MOST_RUNS = 20  # the receipt names them all
_OURS = re.compile(r"^[^\S\n]*Countersign-(?:Requested-By|Reviewed-By|Run)\s*:", re.IGNORECASE | re.MULTILINE)
_ENDS_IN_TRAILERS = re.compile(r"\n[^\S\n]*\n[A-Za-z0-9-]+:.*(?:\n(?:[A-Za-z0-9-]+:|[ \t]+\S).*)*\Z")


@dataclass(frozen=True)
class Credits:
    requester_id: str
    reviewer_ids: Sequence[str] = ()
    run_ids: Sequence[str] = ()


def check_message(message: str) -> None:
    if found := _OURS.search(message):
        detail = f"Countersign writes the line {found[0].strip()} itself. Take it out of the message."
        raise Invalid("reserved_trailer", detail)


def with_trailers(message: str, credits: Credits) -> str:
    """Git reads only the last paragraph as trailers, so these join any that the message ends in."""
    members = Member.objects.filter(pk__in=[credits.requester_id, *credits.reviewer_ids])
    names, message = dict(members.values_list("id", "username")), message.strip()
    lines = [
        f"Countersign-Requested-By: {names[credits.requester_id]}",
        *(f"Countersign-Reviewed-By: {names[id]}" for id in credits.reviewer_ids),
        *(f"Countersign-Run: {id}" for id in credits.run_ids[-MOST_RUNS:]),
    ]
    return "\n".join([message if _ENDS_IN_TRAILERS.search(message) else f"{message}\n", *lines])
