"""What a change holds: its workspace to browse, its images, and all of it as a patch."""

from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from changes.api import browsing
from changes.drafts import load_versions
from changes.exporting import export_patch
from changes.git.mirror import Mirror
from changes.review import access_change, find_hunks
from changes.search.paths import find_paths
from changes.staging import open_workspace
from changes.workspace import Workspace
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level
from tenants.problems import NotFound

# No SVG: it can hold script, and is reviewed as the text that it is.
_IMAGES = {
    "png": "png",
    "jpg": "jpeg",
    "jpeg": "jpeg",
    "gif": "gif",
    "webp": "webp",
    "avif": "avif",
    "bmp": "bmp",
    "ico": "x-icon",
}


class NameQuerySerializer(Fields):
    q = serializers.CharField(max_length=200, default="", allow_blank=True)


class PathSerializer(Fields):
    path = serializers.CharField()


class PatchQuerySerializer(Fields):
    only_accepted = serializers.BooleanField(default=False)


class ImageQuerySerializer(Fields):
    side = serializers.ChoiceField(["old", "new"])


class StagedView(TenantView):
    """The repository with the change's accepted and pending hunks applied."""

    needs = "use"

    def open(self, fields: type[Fields]) -> tuple[Workspace, dict[str, Any]]:
        change, self.rights = access_change(self.member, self.kwargs["id"], Level.READ)
        workspace = open_workspace(Mirror(self.rights.repository), change, self.rights)
        return workspace, parse(fields, self.request.query_params)


class StagedFile(StagedView):
    @extend_schema(parameters=[browsing.PathQuerySerializer], responses=browsing.FileContentSerializer)
    def get(self, request: Request, id: str) -> Response:
        """A file with the change's accepted and pending hunks applied."""
        workspace, query = self.open(browsing.PathQuerySerializer)
        return browsing.show_file(workspace, query["path"])


class StagedTree(StagedView):
    @extend_schema(parameters=[browsing.PathQuerySerializer], responses=browsing.TreeEntrySerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """One folder's entries, with the change applied."""
        workspace, query = self.open(browsing.PathQuerySerializer)
        return browsing.show_folder(workspace, query["path"])


class StagedPaths(StagedView):
    @extend_schema(parameters=[NameQuerySerializer], responses=PathSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """The 50 files whose paths best match `q`."""
        workspace, query = self.open(NameQuerySerializer)
        return Response({"results": [{"path": path} for path in find_paths(workspace, query["q"])], "next": None})


class Patch(TenantView):
    needs = "use"

    @extend_schema(parameters=[PatchQuerySerializer], responses={(200, "text/x-patch"): bytes})
    def get(self, request: Request, id: str) -> HttpResponse:
        """The files that you may see, as a patch for `git apply`."""
        change, rights = access_change(self.member, id, Level.READ)
        only_accepted = parse(PatchQuerySerializer, request.query_params)["only_accepted"]
        patch = export_patch(change, "accepted" if only_accepted else "staged", rights=rights)
        name = content_disposition_header(True, f"change-{change.id[:8]}.patch")
        return HttpResponse(patch, content_type="text/x-patch", headers={"Content-Disposition": name})


class HunkImage(TenantView):
    needs = "use"

    @extend_schema(parameters=[ImageQuerySerializer], responses={(200, "image/*"): bytes})
    def get(self, request: Request, id: str, hunk_id: str) -> HttpResponse:
        """The image that a hunk removes or adds."""
        change, rights = access_change(self.member, id, Level.READ)
        side = parse(ImageQuerySerializer, request.query_params)["side"]
        (found,) = find_hunks(change, [hunk_id], rights)
        under = "accepted" if found.hunk.decision == "pending" else "base"
        data = bytes(found.hunk.lines) if side == "new" else load_versions([found.file], under)[0].data
        kind = _IMAGES.get(found.path.rpartition(".")[2].lower())
        if not (kind and data):
            raise NotFound("no_image", "That side of the hunk has no image.")
        return HttpResponse(data, content_type=f"image/{kind}")
