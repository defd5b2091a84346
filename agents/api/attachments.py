from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.uploads import FILE, FileNameSerializer, FileParser, file_of
from agents.attachments import keeping
from agents.attachments.access import open_attachment, own_attachment
from agents.attachments.models import Attachment
from tenants.api import downloads
from tenants.api.base import Fields, TenantView, parse

_ENDINGS = {"image/png": (".png",), "image/jpeg": (".jpg", ".jpeg")}


class AttachmentSerializer(Fields):
    id = serializers.CharField(help_text="For `attachment_ids` of a run or a steer.")
    name = serializers.CharField()
    kind = serializers.ChoiceField(Attachment.Kind.choices)
    size = serializers.IntegerField()
    sha256 = serializers.CharField()
    warning = serializers.CharField(help_text="What of it could not be read, if anything.")


class AttachmentList(TenantView):
    needs = "work"
    parser_classes = (FileParser,)

    @extend_schema(parameters=[FileNameSerializer], request=FILE, responses={201: AttachmentSerializer})
    def post(self, request: Request) -> Response:
        """Uploads an image, a text file or a PDF of up to 10 MiB. It expires unless it is sent within a day."""
        name = parse(FileNameSerializer, request.query_params)["name"]
        row, warning = keeping.upload(name, file_of(request), actor=self.member)
        return Response(AttachmentSerializer({**vars(row), "warning": warning}).data, 201)


class AttachmentDetail(TenantView):
    needs = "use"

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: str) -> HttpResponse:
        """Downloads what a model may get of it: the image as it is sent, or the masked text."""
        row = open_attachment(self.member, id)
        endings = _ENDINGS.get(row.media_type, (".txt",))
        name = row.name if row.name.lower().endswith(endings) else row.name + endings[0]  # or a saved .html would run
        return HttpResponse(bytes(row.content), content_type=row.media_type, headers=downloads.attachment(name))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Removes an upload that has not been sent."""
        keeping.discard(own_attachment(self.member, id), actor=self.member)
        return Response(status=204)
