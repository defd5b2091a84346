"""The files that a first prompt can mention, before there is a session with a change to look in."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from changes.api.browsing import BrowseView, RefQuerySerializer
from changes.api.contents import NameQuerySerializer, PathSerializer
from changes.search.paths import find_paths


class MentionQuerySerializer(NameQuerySerializer, RefQuerySerializer):
    pass


class RepositoryPaths(BrowseView):
    @extend_schema(parameters=[MentionQuerySerializer], responses=PathSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """The 50 files whose paths best match `q`."""
        workspace, query = self.open(MentionQuerySerializer)
        return Response({"results": [{"path": path} for path in find_paths(workspace, query["q"])], "next": None})
