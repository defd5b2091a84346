from typing import Any, get_args

from django.core.validators import ProhibitNullCharactersValidator
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.fields import Prose
from agents.review import acts
from changes.api.changes import ChangeSerializer, SinceSerializer, show_change
from changes.conflicts import Keep
from changes.models import Change, StoredHunk
from changes.review import access_change
from tenants.access import Rights
from tenants.api.base import Fields, TenantView, parse


class Content(serializers.CharField):
    """A file's text, exactly as given."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **options)
        self.validators = [v for v in self.validators if not isinstance(v, ProhibitNullCharactersValidator)]


class FileToStageSerializer(Fields):
    path = serializers.CharField(trim_whitespace=False)
    content = Content(help_text="Unless it holds a CRLF itself, the file keeps its own line ends.")
    executable = serializers.BooleanField(default=None, allow_null=True)
    expected_blob = serializers.RegexField(
        r"^[0-9a-f]{40}$",
        default=None,
        allow_null=True,
        help_text="The `blob` that you edited, or forty zeros for a new file. If it is another by now: 409.",
    )


class DecisionsSerializer(Fields):
    hunks = serializers.ListField(child=serializers.CharField(max_length=100), min_length=1, max_length=20_000)
    decision = serializers.ChoiceField(StoredHunk.Decision.choices)
    comment = Prose(default="", allow_blank=True, allow_null=True)


class ResolutionSerializer(Fields):
    path = serializers.CharField(trim_whitespace=False)
    keep = serializers.ChoiceField(get_args(Keep), help_text="Which side of each marked conflict stays.")


class EditingView(TenantView):
    needs = "use"

    def begin(self, fields: type[Fields]) -> tuple[Change, Rights, dict[str, Any]]:
        change, rights = access_change(self.member, self.kwargs["id"], None)
        self._since = parse(SinceSerializer, self.request.query_params).get("since")
        return change, rights, parse(fields, self.request.data)

    def show(self, change: Change, rights: Rights) -> Response:
        return show_change(change.id, rights, self._since)


class StageFile(EditingView):
    @extend_schema(parameters=[SinceSerializer], request=FileToStageSerializer, responses=ChangeSerializer)
    def put(self, request: Request, id: str) -> Response:
        """Stages a file's new content, as pending hunks."""
        change, rights, body = self.begin(FileToStageSerializer)
        acts.stage_file(change, **body, rights=rights)
        return self.show(change, rights)


class Resolve(EditingView):
    @extend_schema(parameters=[SinceSerializer], request=ResolutionSerializer, responses=ChangeSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Stages a file without its conflict markers."""
        change, rights, body = self.begin(ResolutionSerializer)
        acts.resolve_file(change, **body, rights=rights)
        return self.show(change, rights)


class Decide(EditingView):
    @extend_schema(parameters=[SinceSerializer], request=DecisionsSerializer, responses=ChangeSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Accepts, rejects or puts back hunks, all or none. It starts no run."""
        change, rights, body = self.begin(DecisionsSerializer)
        acts.decide(change, body["hunks"], body["decision"], body["comment"] or "", rights=rights)
        return self.show(change, rights)
