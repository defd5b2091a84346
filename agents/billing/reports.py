"""The bill as a member may see it: in groups, or call by call."""

from collections.abc import Sequence
from datetime import tzinfo
from decimal import Decimal
from functools import lru_cache
from typing import Any

from agents.billing.models import ModelCall
from agents.billing.names import Row, add_names
from agents.billing.totals import TOKENS, Calls, Totals, total_of, totals_by, totals_by_day
from agents.events import format_cost
from tenants.access import may
from tenants.models import Member

GROUPS = {
    "day": ("day",),
    "session": ("session_id", "member_id", "repo_id"),
    "member": ("member_id",),
    "repo": ("repo_id",),
    "model": ("endpoint_id", "model"),
}
CALL_COLUMNS = (
    *("time", "session_id", "run_id", "member_id", "repo_id", "endpoint_id", "model"),
    *("purpose", "outcome", "error_code", "iteration", *TOKENS, "cost", "estimated", "prices", "milliseconds"),
)
Group = tuple[tuple[Any, ...], Totals]


def calls_seen_by(member: Member) -> Calls:
    return ModelCall.objects.all() if may(member, "audit") else ModelCall.objects.filter(member_id=member.id)


def groups_of(calls: Calls, group_by: str | None, zone: tzinfo, rows: slice = slice(None)) -> list[Group]:
    """Days in order, and anything else the dearest first."""
    if group_by is None:
        return [((), total_of(calls))][rows]
    if group_by == "day":
        return list(totals_by_day(calls, zone).items())[rows]
    return list(totals_by(calls, *GROUPS[group_by], rows=rows))


def group_rows(groups: Sequence[Group], group_by: str | None, reader: Member) -> list[Row]:
    columns = GROUPS[group_by] if group_by else ()
    rows = [{**_public(dict(zip(columns, key, strict=True))), "totals": totals} for key, totals in groups]
    add_names(rows, [kind for kind in GROUPS if rows and f"{kind}_id" in rows[0]], reader)
    return rows


def call_rows(calls: Sequence[Row], reader: Member) -> list[Row]:
    """`calls` have CALL_COLUMNS."""
    rows = list(map(_public, calls))
    for row in rows:
        row["prices"] = row["prices"] and {kind: _plain(price) for kind, price in row["prices"].items() if price}
    add_names(rows, ("member", "repo", "model"), reader)
    return rows


@lru_cache(maxsize=1024)
def _plain(price: str) -> str | None:
    return format_cost(Decimal(price))


def _public(row: Row) -> Row:
    return {
        "model_id" if name == "endpoint_id" else name: None if value == "" else value for name, value in row.items()
    }
