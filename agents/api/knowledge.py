from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from agents.api.uploads import FILE, FileNameSerializer, FileParser, file_of
from agents.knowledge import access, keeping
from agents.knowledge.finding import search
from agents.knowledge.models import Document
from agents.search.calling import Asker
from tenants.access import require
from tenants.api.base import FailureSerializer, Fields, ListPage, TenantView, parse
from tenants.vault import tenant_redactor

MOST_RESULTS, SECTIONS_A_PAGE = 20, 30


def _ids() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=24), max_length=200, default=list)


class DocumentGrantsSerializer(Fields):
    all_members = serializers.BooleanField(default=False)
    member_ids = _ids()
    team_ids = _ids()


class DocumentSerializer(Fields):
    id = serializers.CharField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(Document.Kind.choices)
    size = serializers.IntegerField()
    sha256 = serializers.CharField()
    version = serializers.CharField(help_text="A citation's link has its start.")
    warning = serializers.CharField(help_text="What of it could not be read, if anything.")
    owner_id = serializers.CharField()
    all_members = serializers.BooleanField()
    member_ids = serializers.SerializerMethodField()
    team_ids = serializers.SerializerMethodField()
    can_edit = serializers.SerializerMethodField(help_text="The caller may replace, share and delete it.")
    updated_at = serializers.DateTimeField()

    def get_member_ids(self, document: Document) -> list[str]:
        return [grant.member_id for grant in document.grants.all() if grant.member_id]

    def get_team_ids(self, document: Document) -> list[str]:
        return [grant.team_id for grant in document.grants.all() if grant.team_id]

    def get_can_edit(self, document: Document) -> bool:
        return access.may_manage(self.context["member"], document)


class SectionsQuerySerializer(Fields):
    start = serializers.IntegerField(min_value=0, max_value=2**30, default=0)


class SectionSerializer(Fields):
    place = serializers.IntegerField()
    label = serializers.CharField(help_text="Its headings, `page 3` or `line 120`.")  # type: ignore[assignment]
    text = serializers.CharField()


class SectionsSerializer(ListPage):
    results = SectionSerializer(many=True)
    total = serializers.IntegerField()


class KnowledgeQuerySerializer(Fields):
    q = serializers.CharField(max_length=1000)


class ExcerptSerializer(Fields):
    document_id = serializers.CharField(source="document.id")
    name = serializers.CharField(source="document.name")
    section = serializers.IntegerField()
    label = serializers.CharField()  # type: ignore[assignment]
    text = serializers.CharField()
    link = serializers.CharField(help_text="Opens it in the workbench.")


class ExcerptsSerializer(ListPage):
    results = ExcerptSerializer(many=True)
    documents = serializers.IntegerField(source="files", help_text="That the caller may search.")
    indexed = serializers.IntegerField()
    embedded = serializers.IntegerField(allow_null=True, help_text="Null with no model for embeddings.")
    problem = FailureSerializer(allow_null=True, help_text="Why meaning plays no part, or not all of its part.")


class DocumentView(TenantView):
    needs = "use"

    def show(self, document: Document, status: int = 200) -> Response:
        return Response(DocumentSerializer(document, context={"member": self.member}).data, status)

    def save(self, stored: Document | None) -> Document:
        name = parse(FileNameSerializer, self.request.query_params)["name"]
        return keeping.save_document(stored, name, file_of(self.request), actor=self.member)


class DocumentList(DocumentView):
    parser_classes = (FileParser,)

    @extend_schema(responses=DocumentSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Those that the caller may read. Owners, admins and auditors get all."""
        rows: QuerySet[Any] = access.listed(self.member).prefetch_related("grants")
        return self.page(rows, DocumentSerializer)

    @extend_schema(parameters=[FileNameSerializer], request=FILE, responses={201: DocumentSerializer})
    def post(self, request: Request) -> Response:
        """Uploads Markdown, text or a PDF of up to 10 MiB. It is private until it is shared."""
        require(self.member, "work")
        return self.show(self.save(None), 201)


class DocumentDetail(DocumentView):
    parser_classes = (FileParser,)

    @extend_schema(responses=DocumentSerializer)
    def get(self, request: Request, id: str) -> Response:
        return self.show(access.access_document(self.member, id))

    @extend_schema(parameters=[FileNameSerializer], request=FILE, responses=DocumentSerializer)
    def put(self, request: Request, id: str) -> Response:
        """Replaces its content. Its grants stay."""
        return self.show(self.save(access.manage_document(self.member, id)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Sessions that have read it can no longer run, nor be opened by guests."""
        keeping.delete_document(access.manage_document(self.member, id), actor=self.member)
        return Response(status=204)


class DocumentGrants(DocumentView):
    @extend_schema(request=DocumentGrantsSerializer, responses=DocumentSerializer)
    def put(self, request: Request, id: str) -> Response:
        """Says who may read it, besides whoever uploaded it."""
        document = access.manage_document(self.member, id)
        return self.show(keeping.share(document, **parse(DocumentGrantsSerializer, request.data), actor=self.member))


class DocumentSections(DocumentView):
    @extend_schema(parameters=[SectionsQuerySerializer], responses=SectionsSerializer)
    def get(self, request: Request, id: str) -> Response:
        """Its masked text: 30 sections, from `start`."""
        sections, mask = access.open_document(self.member, id).sections, tenant_redactor().known
        start = parse(SectionsQuerySerializer, request.query_params)["start"]
        rows = sections.filter(place__gte=start).order_by("place")[:SECTIONS_A_PAGE]
        results = [{"place": row.place, "label": mask(row.label), "text": mask(row.text)} for row in rows]
        total, end = sections.count(), start + SECTIONS_A_PAGE
        following = replace_query_param(request.build_absolute_uri(), "start", end) if end < total else None
        return Response({"results": results, "next": following, "total": total})


class KnowledgeSearch(DocumentView):
    @extend_schema(parameters=[KnowledgeQuerySerializer], responses=ExcerptsSerializer)
    def get(self, request: Request) -> Response:
        """What the caller's agent would find. With a model for embeddings, the query is billed to the caller."""
        query = parse(KnowledgeQuerySerializer, request.query_params)["q"]
        found, progress = search(Asker(self.member), query, MOST_RESULTS)
        return Response(ExcerptsSerializer({"results": found, **vars(progress)}).data)
