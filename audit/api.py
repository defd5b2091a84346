"""Routes over the record. The default permission class enforces `needs`; `request.auth` is the member."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Protocol, cast

import django_filters
from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from audit import chain
from audit.models import Record
from audit.reading import AT_ONCE, proved, records_of, types_in
from audit.redaction import Redactor
from audit.verifier.leaf import format_time

CLOCK_SLACK = timedelta(minutes=10)  # by which the clocks of a cluster's machines may differ


class Reader(Protocol):
    id: str
    tenant_id: str


class AuditView(APIView):
    needs = "audit"

    @property
    def reader(self) -> Reader:
        return cast(Reader, self.request.auth)

    def show(self, records: Sequence[Record]) -> Any:
        """Proves them first. Reading what others did is itself recorded."""
        proved(self.reader.tenant_id, records)
        if others := [record.seq for record in records if record.actor != self.reader.id]:
            detail = {"first_seq": min(others), "last_seq": max(others), "records": len(others)}
            chain.append(self.reader.tenant_id, "audit:read", detail, actor=self.reader.id, redactor=Redactor())
        return AuditRecordSerializer(records, many=True).data


@extend_schema_field(OpenApiTypes.DATETIME)
class RecordedTime(serializers.CharField):
    """Given as the text that was hashed."""


class AuditRecordSerializer(serializers.ModelSerializer[Record]):
    time = RecordedTime(read_only=True)
    detail = serializers.SerializerMethodField(help_text="Null once it is erased.")

    class Meta:
        model = Record
        fields = ["seq", "time", "type", "actor", "run_id", "tool", "detail", "prev_hash", "hash"]

    def get_detail(self, record: Record) -> dict[str, Any] | None:
        return None if record.detail is None else record.facts


class RecordFilter(django_filters.FilterSet):  # type: ignore[misc]
    runId = django_filters.CharFilter(field_name="run_id")
    since = django_filters.IsoDateTimeFilter(method="by_time")
    until = django_filters.IsoDateTimeFilter(method="by_time")

    class Meta:
        model = Record
        fields = ["run_id", "type", "tool", "actor"]

    def by_time(self, records: QuerySet[Record], name: str, moment: datetime) -> QuerySet[Record]:
        """Pages go by number. So a bound on that is found too, or one might be sought through all of the log."""
        stored = records_of(self.request.auth.tenant_id).values_list("seq", flat=True)
        try:
            if name == "since":
                bound = stored.filter(time__lt=format_time(moment - CLOCK_SLACK)).order_by("-time").first()
                return records.filter(time__gte=format_time(moment), seq__gt=bound or 0)
            bound = stored.filter(time__gt=format_time(moment + CLOCK_SLACK)).order_by("time").first()
            return records.filter(time__lt=format_time(moment), **{"seq__lt": bound} if bound else {})
        except OverflowError:
            raise serializers.ValidationError("A time must lie between the years 1 and 9999, in UTC.") from None


class RecordList(AuditView, generics.GenericAPIView[Record]):
    queryset = Record.objects.none()
    filterset_class = RecordFilter

    @property
    def ordering(self) -> str:
        return "-seq" if self.request.query_params.get("order") == "desc" else "seq"

    @extend_schema(
        parameters=[OpenApiParameter("order", enum=["asc", "desc"])],
        responses=AuditRecordSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """A page of records, each proved against its hash and its neighbours."""
        page = self.paginate_queryset(self.filter_queryset(records_of(self.reader.tenant_id)))
        return self.get_paginated_response(self.show(page or []))


class FeedQuerySerializer(serializers.Serializer[Any]):
    cursor = serializers.RegexField(r"\A[0-9]{1,18}-[0-9a-f]{16}\Z", required=False, help_text="From the last answer.")
    limit = serializers.IntegerField(min_value=1, max_value=AT_ONCE, default=AT_ONCE)


class FeedSerializer(serializers.Serializer[Any]):
    results = AuditRecordSerializer(many=True)
    cursor = serializers.CharField(help_text="Keep it with the records, and send it next time.")
    next = serializers.URLField(allow_null=True, help_text="Null if no more are waiting.")


class Diverged(APIException):
    status_code, default_code = 409, "cursor_diverged"
    default_detail = (
        "The log no longer has the record that this cursor names: it was restored from a backup, cut or rewritten. "
        "Keep your copy as evidence, and start again without a cursor."
    )


class Feed(AuditView):
    @extend_schema(parameters=[FeedQuerySerializer], responses=FeedSerializer)
    def get(self, request: Request) -> Response:
        """The records after a cursor, for a SIEM. They are committed in order of number, so none is ever skipped."""
        (query := FeedQuerySerializer(data=request.query_params.dict())).is_valid(raise_exception=True)
        cursor, limit = query.validated_data.get("cursor"), query.validated_data["limit"]
        rest = records_of(self.reader.tenant_id).order_by("seq")
        if cursor:
            seq, hash = cursor.split("-")
            if not rest.filter(seq=seq, hash__startswith=hash).exists():
                raise Diverged
            rest = rest.filter(seq__gt=seq)
        results = self.show(page := list(rest[:limit]))
        cursor = f"{page[-1].seq}-{page[-1].hash[:16]}" if page else cursor
        following = request.build_absolute_uri(f"?cursor={cursor}&limit={limit}") if len(page) == limit else None
        return Response({"results": results, "cursor": cursor, "next": following})


class AuditTypesSerializer(serializers.Serializer[Any]):
    results = serializers.ListField(child=serializers.CharField())
    next = serializers.URLField(allow_null=True)


class RecordTypes(AuditView):
    @extend_schema(responses=AuditTypesSerializer)
    def get(self, request: Request) -> Response:
        """The types that occur in this tenant's record."""
        return Response({"results": types_in(self.reader.tenant_id), "next": None})


urlpatterns = [
    path("audit", RecordList.as_view()),
    path("audit/feed", Feed.as_view()),
    path("audit/types", RecordTypes.as_view()),
]
