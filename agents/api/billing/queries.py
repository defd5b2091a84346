"""Which calls a request asks about."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from agents.billing.models import ModelCall
from agents.billing.reports import GROUPS, calls_seen_by
from agents.billing.totals import Calls
from tenants.api.base import Fields
from tenants.models import Member

_FILTERS = {
    **{name: name for name in ("session_id", "run_id", "member_id", "repo_id", "purpose", "outcome", "estimated")},
    "model_id": "endpoint_id",
    "since": "time__gte",
    "until": "time__lt",
}


@extend_schema_field(str)
class Zone(serializers.Field[tzinfo, str, str, Any]):
    def to_internal_value(self, data: str) -> tzinfo:
        try:
            return ZoneInfo(data)
        except (KeyError, ValueError, OSError):
            raise serializers.ValidationError("Name a time zone, such as Asia/Shanghai.", "unknown_zone") from None

    def to_representation(self, value: tzinfo) -> str:
        return str(value)


class UsageFilterSerializer(Fields):
    since = serializers.CharField(required=False, help_text="An RFC 3339 time, or the first day.")
    until = serializers.CharField(required=False, help_text="An RFC 3339 time, which is left out, or the last day.")
    time_zone = Zone(default=UTC, help_text="In which days begin, such as `Europe/Berlin`.")
    session_id = serializers.CharField(required=False)
    run_id = serializers.CharField(required=False)
    member_id = serializers.CharField(required=False)
    repo_id = serializers.CharField(required=False)
    model_id = serializers.CharField(required=False)
    purpose = serializers.ChoiceField(ModelCall.Purpose.choices, required=False)
    outcome = serializers.ChoiceField(ModelCall.Outcome.choices, required=False)
    estimated = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        for name in {"since", "until"} & set(attrs):
            try:
                attrs[name] = _bound(attrs[name], attrs["time_zone"], is_end=name == "until")
            except (ValueError, OverflowError):
                advice = "Give a day, such as 2026-03-01, or a time, such as 2026-03-01T09:00:00Z."
                raise serializers.ValidationError({name: advice}, "invalid_bound") from None
        if {"since", "until"} <= set(attrs) and attrs["until"] <= attrs["since"]:
            raise serializers.ValidationError({"until": "The range ends before it begins."}, "empty_range")
        return attrs


class UsageGroupingSerializer(UsageFilterSerializer):
    group_by = serializers.ChoiceField(list(GROUPS), required=False)


def _bound(text: str, zone: tzinfo, *, is_end: bool) -> datetime:
    if len(text) <= len("2026-03-01"):
        moment = datetime.combine(date.fromisoformat(text) + timedelta(days=is_end), time())
    else:
        moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)


def chosen_calls(member: Member, query: dict[str, Any]) -> Calls:
    return calls_seen_by(member).filter(**{lookup: query[name] for name, lookup in _FILTERS.items() if name in query})
