"""Search, outlines and the index's progress: each for a repository's commit, and for a change's staged files."""

from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.search import fields
from agents.search.finding import Query, Seeker, find, progress_of
from changes.api.browsing import BrowseQuerySerializer, BrowseView, PathQuerySerializer, RefQuerySerializer
from changes.api.contents import StagedView
from changes.search.symbols import outline_of
from changes.workspace import Workspace
from tenants.api.base import Fields
from tenants.paths import spell

PATIENCE = 2


def _search(seeker: Seeker, query: Mapping[str, Any]) -> Response:
    answer = find(seeker, Query(query["q"], query["mode"], query["path"], query["regex"]))
    results = [{**vars(match), "path": spell(match.path)} for match in answer.found.matches]
    index = {"index": vars(answer.progress)} if answer.progress else {}
    return Response({"results": results, "next": None, "truncated": answer.found.truncated, **index})


def _outline(workspace: Workspace, query: Mapping[str, Any]) -> Response:
    symbols = outline_of(workspace.read(query["path"]))
    return Response(
        {"results": [each._asdict() for each in symbols or ()], "next": None, "parsed": symbols is not None}
    )


class Search(BrowseView):
    @extend_schema(parameters=[fields.SearchQuerySerializer], responses=fields.FindingsSerializer)
    def get(self, request: Request, id: str) -> Response:
        """Lines that hold `q`, unless `mode` says otherwise. Letter case counts only if it has a capital."""
        workspace, query = self.open(fields.SearchQuerySerializer)
        return _search(Seeker(self.rights, workspace, PATIENCE), query)


class StagedSearch(StagedView):
    @extend_schema(parameters=[fields.StagedSearchQuerySerializer], responses=fields.FindingsSerializer)
    def get(self, request: Request, id: str) -> Response:
        """A search, with the change applied."""
        workspace, query = self.open(fields.StagedSearchQuerySerializer)
        return _search(Seeker(self.rights, workspace, PATIENCE, change_id=id), query)


class Outline(BrowseView):
    @extend_schema(parameters=[BrowseQuerySerializer], responses=fields.OutlineSerializer)
    def get(self, request: Request, id: str) -> Response:
        """What a file defines, in its own order."""
        return _outline(*self.open(BrowseQuerySerializer))


class StagedOutline(StagedView):
    @extend_schema(parameters=[PathQuerySerializer], responses=fields.OutlineSerializer)
    def get(self, request: Request, id: str) -> Response:
        """What a file defines, with the change applied."""
        return _outline(*self.open(PathQuerySerializer))


class IndexProgress(BrowseView):
    @extend_schema(parameters=[RefQuerySerializer], responses=fields.IndexProgressSerializer)
    def get(self, request: Request, id: str) -> Response:
        """How far this machine's search index has come. Asking starts it."""
        workspace, _ = self.open(RefQuerySerializer)
        return Response(vars(progress_of(Seeker(self.rights, workspace))))


class StagedIndexProgress(StagedView):
    @extend_schema(responses=fields.IndexProgressSerializer)
    def get(self, request: Request, id: str) -> Response:
        """How far the search index has come, with the change applied."""
        workspace, _ = self.open(Fields)
        return Response(vars(progress_of(Seeker(self.rights, workspace))))
