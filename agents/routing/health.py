"""How each model has fared, and which of them rest."""

from dataclasses import dataclass
from datetime import timedelta
from statistics import median_low

from django.utils import timezone

from agents.billing.models import ModelCall
from agents.endpoints.models import Endpoint
from agents.providers.base import ModelError
from agents.routing.models import Rest
from tenants.prepared import Prepared

PASSING_REST, LASTING_REST, LONGEST_REST = 60, 300, 3600  # seconds
RECENT_CALLS, RECENT_DAYS = 200, 7
_OF_THE_REQUEST = ("model_refused", "model_filtered", "window_too_small", "context_overflow")


def is_the_endpoints_own(error: ModelError) -> bool:
    """Or one session's odd history would put a model to rest for everybody."""
    return error.code not in _OF_THE_REQUEST


def rest_for(error: ModelError) -> float:
    return min(max(PASSING_REST if error.retry else LASTING_REST, error.wait or 0), LONGEST_REST)


def rest(endpoint_id: str, code: str, seconds: float) -> None:
    row = Rest(endpoint_id=endpoint_id, code=code, until=timezone.now() + timedelta(seconds=seconds))
    Rest.objects.bulk_create(
        [row], update_conflicts=True, unique_fields=["endpoint_id"], update_fields=["code", "until"]
    )


def wake(endpoint_id: str) -> None:
    Rest.objects.filter(endpoint_id=endpoint_id).delete()


_all_rests = Prepared(lambda: Rest.objects.all())


def rests() -> dict[str, Rest]:
    """Those that still last, by their models' ids."""
    return {each.endpoint_id: each for each in _all_rests() if each.until > timezone.now()}


@dataclass(frozen=True)
class Health:
    calls: int
    success_rate: float | None
    latency_ms: int | None  # the median, to the end of a reply
    first_token_ms: int | None


def health_of(endpoint: Endpoint) -> Health:
    """Over its latest calls. One that a person stopped, or that overflowed, is not held against it."""
    since = timezone.now() - timedelta(days=RECENT_DAYS)
    calls = ModelCall.objects.filter(endpoint_id=endpoint.id, time__gte=since).order_by("-time")
    calls = calls.exclude(outcome=ModelCall.Outcome.ABORTED).exclude(error_code="context_overflow")
    rows = calls.values_list("outcome", "milliseconds", "first_token_ms")[:RECENT_CALLS]
    answered = [row for row in rows if row[0] == ModelCall.Outcome.ANSWERED]
    firsts = [first for _, _, first in answered if first is not None]
    return Health(
        len(rows),
        len(answered) / len(rows) if rows else None,
        median_low(whole for _, whole, _ in answered) if answered else None,
        median_low(firsts) if firsts else None,
    )
