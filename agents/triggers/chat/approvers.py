"""Who is asked for an approval, in which app, and when."""

from collections.abc import Collection
from typing import NamedTuple

from django.utils import timezone

from agents.models import Session
from agents.policy.deciding import refusal_to_answer
from agents.policy.models import Approval
from agents.triggers.chat.models import ChatApp
from agents.triggers.models import LinkedAccount
from tenants.models import Role

MOST_ADMINS = 20
GRACE_SECONDS = 60


class Approvers(NamedTuple):
    accounts: list[tuple[ChatApp, LinkedAccount]]
    in_seconds: float = 0


def approvers_of(approval: Approval, session: Session, shown_in: Collection[ChatApp]) -> Approvers:
    """For a subagent's, `session` is the parent. Admins may answer any, but only stand in for its member."""
    apps = {app.id: app for app in ChatApp.objects.all() if app.is_ready}
    links = LinkedAccount.objects.filter(source_id__in=apps, member__removed=False)
    links = links.select_related("member__user").order_by("created_at")

    def accounts(found: list[LinkedAccount]) -> list[tuple[ChatApp, LinkedAccount]]:
        """Someone who is linked where the session is shown is asked only there."""
        near = {link.member_id for link in found if apps[link.source_id] in shown_in}
        pairs = [(apps[link.source_id], link) for link in found]
        return [(app, link) for app, link in pairs if app in shown_in or link.member_id not in near]

    if not refusal_to_answer(session.member, approval):
        own, attended = accounts(list(links.filter(member=session.member))), _is_attended(session)
        if own and attended and not shown_in:  # they may be looking at it already
            return Approvers(own, max(GRACE_SECONDS - (timezone.now() - approval.created_at).total_seconds(), 0))
        if own or attended:
            return Approvers(own)
    return Approvers(accounts(list(links.filter(member__role__in=(Role.OWNER, Role.ADMIN))))[:MOST_ADMINS])


def _is_attended(session: Session) -> bool:
    return session.last_run is not None and not session.last_run.is_unattended
