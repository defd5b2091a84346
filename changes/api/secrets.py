"""The secrets that a change adds, and their waivers. No answer holds a secret itself."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from changes.review import access_change
from changes.secrets.findings import findings_of, waive
from tenants.api.base import Fields, ListPage, TenantView, parse
from tenants.models import Level

LONGEST_REASON = 1000


class WaiverSerializer(Fields):
    author_id = serializers.CharField()
    author_name = serializers.CharField(source="author.username")
    reason = serializers.CharField()
    created_at = serializers.DateTimeField()


class SecretFindingSerializer(Fields):
    id = serializers.CharField(help_text="Stands for one value at one path, in this change.")
    path = serializers.CharField()
    line = serializers.IntegerField()
    rule = serializers.CharField()
    new = serializers.BooleanField(help_text="If not, the file's base has it too, and the change only moves it.")
    accepted = serializers.BooleanField(help_text="A commit would hold it.")
    blocks = serializers.BooleanField(help_text="It is new, accepted and not waived.")
    hunks = serializers.ListField(child=serializers.CharField())
    waiver = WaiverSerializer(allow_null=True)


class SecretFindingsSerializer(ListPage):
    results = SecretFindingSerializer(many=True)
    can_waive = serializers.BooleanField()


class WaiverInputSerializer(Fields):
    finding_id = serializers.CharField(max_length=100)
    reason = serializers.CharField(max_length=LONGEST_REASON)


class SecretFindings(TenantView):
    needs = "use"

    @extend_schema(responses=SecretFindingsSerializer)
    def get(self, request: Request, id: str) -> Response:
        """The secrets that the accepted and pending hunks add or move, in the files that you may read."""
        change, rights = access_change(self.member, id, Level.READ)
        shown = SecretFindingSerializer([each for each in findings_of(change) if each.is_open_to(rights)], many=True)
        return Response({"results": shown.data, "next": None, "can_waive": rights.reaches(Level.ADMIN)})


class Waivers(TenantView):
    needs = "use"

    @extend_schema(request=WaiverInputSerializer, responses={201: SecretFindingSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Lets one finding be committed. It takes the level `admin` on the repository."""
        change, rights = access_change(self.member, id, Level.ADMIN)
        finding = waive(change, **parse(WaiverInputSerializer, request.data), rights=rights)
        return Response(SecretFindingSerializer(finding).data, status=201)
