"""Who may see, stop and direct an automation. To direct one is to act as its member."""

from django.db.models import QuerySet

from agents.triggers.automations.models import Automation
from tenants.access import Rights, find, may, rights_of
from tenants.models import Level, Member, Repository, Role
from tenants.problems import Conflict, Forbidden


def _all() -> QuerySet[Automation]:
    return Automation.objects.select_related("member", "repository")


def visible_to(member: Member) -> QuerySet[Automation]:
    return _all() if may(member, "audit") else _all().filter(member=member)


def see(member: Member, id: str) -> Automation:
    automation = find(_all(), id, "automation")
    if automation.member_id != member.id and not may(member, "audit"):
        raise _not_yours()
    return automation


def halt(member: Member, id: str) -> Automation:
    """To pause or delete one does no harm, so it takes no grant, and an admin may do it to anyone's."""
    automation = find(_all(), id, "automation")
    if not may_halt(member, automation):
        raise _not_yours()
    return automation


def direct(member: Member, id: str) -> Automation:
    """To edit, resume or run one, or to get its secret."""
    automation = halt(member, id)
    check_acting_as(member, automation.member, automation.repository)
    return automation


def may_halt(member: Member, automation: Automation) -> bool:
    return automation.member_id == member.id or may(member, "administer")


def may_act_as(actor: Member, member: Member) -> bool:
    """As with tokens."""
    if actor.id == member.id:
        return True
    outranked = member.role == Role.OWNER and actor.role != Role.OWNER
    return member.kind == Member.Kind.BOT and may(actor, "administer") and not outranked


def check_acting_as(actor: Member, member: Member, repository: Repository) -> None:
    if not may_act_as(actor, member):
        detail = "An automation can act as yourself or, if you are an admin, as a bot that does not outrank you."
        raise Forbidden("automation_for_other", detail)
    rights_of(actor, repository).require(Level.PROPOSE)
    if actor.id != member.id:
        rights_to_run(member, repository)


class RightsLost(Conflict):
    pass


def rights_to_run(member: Member, repository: Repository) -> Rights:
    if member.removed:
        raise RightsLost("member_removed", f"{member.username} is no longer a member. Delete this, and make another.")
    if not (rights := rights_of(member, repository)).reaches(Level.PROPOSE):
        detail = f"{member.username} may not run agents on {repository.name}. It takes a grant of the level propose."
        raise RightsLost("member_lacks_grant", detail)
    return rights


def _not_yours() -> Forbidden:
    return Forbidden("not_your_automation", "This automation is another member's. Make one of your own.")
