"""Links an account on a host by a code in a comment, which anyone there can read."""

import re
from collections.abc import Iterable

from django.db import transaction

from agents.triggers import linking
from agents.triggers.arrivals import settling
from agents.triggers.hosts import replying
from agents.triggers.models import Arrival, LinkCode
from changes.hosts import mentions
from changes.hosts.facts import Commented
from changes.hosts.models import Tie
from changes.hosts.posting import code
from tenants.problems import Invalid, Problem
from tenants.recording import record
from tenants.tokens import hash_token


def link_by(arrival: Arrival, event: Commented, tie: Tie) -> bool:
    """False if it has no code. One that links nobody is withdrawn, or its next reader could become that member."""
    command = mentions.without_greeting(event.text, tie.host.account_name)
    is_addressed = command != event.text and event.actor.id != tie.host.account_id
    if is_addressed and (link_code := linking.code_in(command)):
        try:
            _link(arrival, event, tie, link_code)
        except Problem:
            _withdraw([link_code], tie)
            raise
        return True
    words = (word for text in event.texts for word in re.findall(r"[A-Za-z0-9-]+", text))
    if _withdraw((word for word in words if linking.code_in(f"link {word}")), tie):
        raise Invalid(
            "link_code_withdrawn",
            "That code no longer works, since others could read it. Make a new one. Then, from your own account, "
            "mention the bot and write only `link CODE`.",
        )
    return False


def _link(arrival: Arrival, event: Commented, tie: Tie, link_code: str) -> None:
    with settling(arrival, f"{event.actor.name} is now linked."):
        member = linking.redeem(link_code, tie.host_id, tie.host.name, str(event.actor.id), event.actor.name)
        arrival.member = member
        news = f"{code(event.actor.name)} is now linked to a member, and can start runs from here."
        replying.give_notice(tie, event.cause, event.topic, news, member)


@transaction.atomic
def _withdraw(codes: Iterable[str], tie: Tie) -> bool:
    rows = LinkCode.objects.filter(hash__in={hash_token(each.upper()) for each in codes})
    members = list(rows.values_list("member", flat=True))
    rows.delete()
    for member_id in members:
        record("link:withdraw", {"member_id": member_id, "source_id": tie.host_id}, actor=None)
    return bool(members)
