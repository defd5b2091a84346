"""The bill as CSV."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from agents.billing.names import Row
from agents.billing.reports import CALL_COLUMNS, call_rows, group_rows, groups_of
from agents.billing.totals import TOKENS, Calls
from tenants.models import Member
from tenants.spreadsheets import as_text, header, lines

ROWS_AT_ONCE = 2000
_PRICES = {f"{kind}_price": kind for kind in (name.removesuffix("_tokens") for name in TOKENS)}
_SUBJECTS = {
    "day": ("day",),
    "session": ("session_name", "member_name", "repo_name", "session_id", "member_id", "repo_id"),
    "member": ("member_name", "member_id"),
    "repo": ("repo_name", "repo_id"),
    "model": ("model_name", "model", "model_id"),
}
_SUMS = (
    *("calls", "failed_calls", "aborted_calls", "estimated_calls", "unpriced_calls"),
    *(*TOKENS, "cache_hit_rate", "cost", "estimated_cost"),
)
_CALL_TEXTS = ("member_name", "repo_name", "model_name", "model", "purpose", "outcome", "error_code")
_CALL_FIGURES = (*TOKENS, "cost", "estimated", *_PRICES, "milliseconds")
_CALL_IDS = ("session_id", "run_id", "member_id", "repo_id", "model_id")


def groups_csv(calls: Calls, group_by: str, zone: tzinfo, reader: Member) -> Iterator[str]:
    subjects, groups = _SUBJECTS[group_by], groups_of(calls, group_by, zone)

    def cells(row: Row) -> list[Any]:
        about = [row[name] if name == "day" else as_text(row[name]) for name in subjects]
        return [*about, *(getattr(row["totals"], name) for name in _SUMS)]

    yield header(*subjects, *_SUMS)
    for start in range(0, len(groups), ROWS_AT_ONCE):
        yield lines(map(cells, group_rows(groups[start : start + ROWS_AT_ONCE], group_by, reader)))


def calls_csv(calls: Calls, zone: tzinfo, reader: Member) -> Iterator[str]:
    def cells(row: Row) -> list[Any]:
        time, prices = row["time"].astimezone(zone), row["prices"] or {}
        row |= {name: prices.get(kind) or prices.get("input") for name, kind in _PRICES.items()}
        return [
            *(time.date(), time.isoformat(timespec="milliseconds")),
            *(as_text(row[name]) for name in _CALL_TEXTS),
            *(row[name] for name in _CALL_FIGURES),
            *(as_text(row[name]) for name in _CALL_IDS),
        ]

    yield header("day", "timestamp", *_CALL_TEXTS, *_CALL_FIGURES, *_CALL_IDS)
    rest = ordered = calls.order_by("time", "id").values("id", *CALL_COLUMNS)
    while batch := list(rest[:ROWS_AT_ONCE]):
        yield lines(map(cells, call_rows(batch, reader)))
        last = batch[-1]
        rest = ordered.filter(time__gte=last["time"]).exclude(time=last["time"], id__lte=last["id"])
