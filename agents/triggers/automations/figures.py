"""What automations have done and cost lately, in a number of queries that does not grow with them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from agents.billing.models import ModelCall
from agents.billing.totals import Totals, totals_by
from agents.triggers.arrivals import count_pending
from agents.triggers.automations.models import Automation, Firing
from changes.models import Change, StoredHunk

LATELY = timedelta(days=30)


@dataclass(frozen=True)
class Figures:
    runs: int
    bill: Totals
    last: Firing | None
    waiting: int


def history() -> QuerySet[Firing]:
    hunks = StoredHunk.objects.filter(file__change=OuterRef("run__session__change")).exclude(decision="rejected")
    commits = Change.objects.filter(session_id=OuterRef("run__session")).exclude(commit="")
    return Firing.objects.select_related("run__session").annotate(staged=Exists(hunks), committed=Exists(commits))


def figures_of(automations: Sequence[Automation]) -> Iterable[Figures]:
    ids = [automation.id for automation in automations]
    started = Firing.objects.filter(automation__in=ids, created_at__gte=timezone.now() - LATELY).exclude(run=None)
    counts = dict(started.values_list("automation").annotate(Count("id")))
    bills = defaultdict[str, Totals](Totals)
    for run in ("run", "run__parent"):  # its own calls, and its subagents'
        calls = ModelCall.objects.filter(**{f"{run}__in": started.values("run")})
        for (id,), totals in totals_by(calls, f"{run}__firing__automation"):
            bills[id] += totals
    newest = Firing.objects.filter(automation=OuterRef("pk")).order_by("-created_at").values("id")[:1]
    last_ids = Automation.objects.filter(pk__in=ids).values(last=Subquery(newest))
    last = {firing.automation_id: firing for firing in history().filter(pk__in=last_ids)}
    waiting = count_pending(ids)
    return [Figures(counts.get(id, 0), bills[id], last.get(id), waiting.get(id, 0)) for id in ids]
