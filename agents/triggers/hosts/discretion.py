"""What may be posted on a host. Anyone there may read it, so every path rule counts, whomever it binds."""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q

from agents.events import AgentStart, Said, SteerQueued, ToolAnswered
from agents.mcp.definitions import PREFIX as MCP_PREFIX
from agents.memory.tools import Recall
from agents.models import Event, Run, Session
from agents.review.sharing import is_public_under, names_hidden
from agents.sources import Sandboxed, Sources
from agents.triggers.hosts.models import Thread
from changes.git.mirror import Mirror
from changes.models import Change
from tenants.access import as_rule, policy_from
from tenants.models import PathRule, Repository
from tenants.paths import PathPolicy, Rule


@dataclass(frozen=True)
class Unrestricted(PathPolicy):
    """Reads only what everyone may both read and write. `rules` holds every deny."""

    allowances: tuple[PathPolicy, ...] = ()  # the allow rules of each member, team or role that has some

    def can_read(self, path: str) -> bool:
        return all(policy.can_write(path) for policy in (self._denials, *self.allowances))

    @cached_property
    def _denials(self) -> PathPolicy:
        return policy_from(self.rules)


def _unrestricted(repository: Repository) -> Unrestricted:
    rows = list(PathRule.objects.filter(repository=repository).order_by("id"))
    allowed: dict[tuple[str | None, str | None, str], list[Rule]] = defaultdict(list)
    for row in rows:
        if row.effect == PathRule.Effect.ALLOW:
            allowed[row.member_id, row.team_id, row.role].append(as_rule(row))
    for_all = allowed.pop((None, None, ""), [])
    return Unrestricted(
        tuple(as_rule(row) for row in rows if row.effect == PathRule.Effect.DENY),
        allowances=tuple(policy_from([*for_all, *own]) for own in ([], *allowed.values())),
    )


class Discretion:
    """By the rules as they are now."""

    def __init__(self, repository: Repository) -> None:
        self.mirror, self._policy = Mirror(repository), _unrestricted(repository)

    def allows_path(self, path: str) -> bool:
        return self._policy.can_read(path)

    def allows_text(self, text: str, commit: str) -> bool:
        """Whether it names no restricted file of that commit."""
        return not names_hidden(text, self.mirror.snapshot(commit), self._policy)

    def answer_of(self, run: Run) -> str | None:
        """The agent's last words in it, or None if they are withheld."""
        said = Event.objects.filter(session=run.session_id, seq__gte=run.first_seq, run_id=run.id, type=Said.type)
        text = next((json.loads(data)["text"] for data in said.order_by("-seq").values_list("data", flat=True)[:1]), "")
        session = Session.objects.select_related("repository", "member").get(pk=run.session_id)
        if not text.strip() or session.deleted:
            return ""
        base = Change.objects.values_list("base_commit", flat=True).get(pk=session.change_id)
        return text if self.allows_text(text, base) and self._allows_session(session, base) else None

    def _allows_session(self, session: Session, base: str) -> bool:
        lineage = lineage_of(session)
        # A pipeline ran on every file, and its log is in the prompt.
        saw_log = Thread.objects.filter(session__in=lineage).exclude(failed_branch="").exists()
        if saw_log and not Sources(sandboxes=(Sandboxed(base, ()),)).within(self._policy, self.mirror):
            return False
        return not _drew_on_private(lineage) and is_public_under(session, self._policy)


def lineage_of(session: Session) -> list[str]:
    """Its id, and those of the sessions that it was forked from."""
    ids, parent = [session.id], session.forked_from_id
    while parent:
        ids.append(parent)
        parent = Session.objects.values_list("forked_from", flat=True).get(pk=parent)
    return ids


def _drew_on_private(lineage: list[str]) -> bool:
    """On what no path or grant stands for: a member's own memories or attachments, or an MCP server's answers."""
    family = Session.objects.filter(Q(pk__in=lineage) | Q(parent__in=lineage)).values("id")
    result = Q(type=ToolAnswered.type)
    recalled = result & Q(data__contains=f'"tool": "{Recall.tool_name}"', private__contains=", the member's]")
    served = result & Q(data__contains=f'"tool": "{MCP_PREFIX}')
    attached = Q(type__in=(AgentStart.type, SteerQueued.type), data__contains='"attachments": [{')
    return Event.objects.filter(recalled | served | attached, session__in=family).exists()
