from django.http import StreamingHttpResponse
from django.utils import timezone
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from audit.api import RecordFilter
from audit.exporting import export
from audit.models import Record
from audit.reading import head_of, records_of
from tenants.api.base import TenantView
from tenants.api.downloads import CSV, JSON_LINES, download
from tenants.proving.checkpoints import checkpoint
from tenants.proving.table import as_csv
from tenants.recording import record


class Export(TenantView):
    needs = "audit"

    @extend_schema(responses={(200, "application/jsonl"): str})
    def get(self, request: Request) -> StreamingHttpResponse:
        """Every record, one a line, and then a checkpoint over them. Exporting is itself recorded."""
        record("audit:export", {"format": "jsonl"}, actor=self.member)
        name = f"audit-{self.member.tenant.slug}-{timezone.now().date()}.jsonl"
        return download(export(self.member.tenant_id, checkpoint), name, JSON_LINES)


class Table(TenantView):
    needs = "audit"
    queryset = Record.objects.none()
    filter_backends = (DjangoFilterBackend,)  # type: ignore[assignment]
    filterset_class = RecordFilter

    @extend_schema(filters=True, responses={(200, "text/csv"): str})
    def get(self, request: Request) -> StreamingHttpResponse:
        """The records that match, for a spreadsheet. Exporting is itself recorded."""
        tenant_id, given = self.member.tenant_id, request.query_params
        records = self.filter_queryset(records_of(tenant_id).filter(seq__lte=head_of(tenant_id).seq))
        filters = {name: given[name][:100] for name in RecordFilter.base_filters if name in given}
        record("audit:export", {"format": "csv", "filters": filters}, actor=self.member)
        return download(as_csv(records), f"audit-{self.member.tenant.slug}-{timezone.now().date()}.csv", CSV)
