"""A repository's branches and files, as far as the caller may read them."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from changes import text
from changes.blame import blame
from changes.repositories import open_mirror
from changes.staging import open_commit
from changes.workspace import Workspace
from tenants.access import access_repository
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level
from tenants.paths import spell
from tenants.problems import TooLarge

LARGEST_SHOWN = 10 * 2**20


class PathQuerySerializer(Fields):
    path = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)


class RefQuerySerializer(Fields):
    ref = serializers.CharField(default="", allow_blank=True, help_text="A branch, a tag or a full commit id.")


class BrowseQuerySerializer(PathQuerySerializer, RefQuerySerializer):
    pass


class BranchSerializer(Fields):
    name = serializers.CharField()
    commit = serializers.CharField()


class TreeEntrySerializer(Fields):
    name = serializers.CharField()
    path = serializers.CharField()
    kind = serializers.ChoiceField(["file", "folder", "link", "submodule"])


class FileContentSerializer(Fields):
    path = serializers.CharField(help_text="With links followed.")
    size = serializers.IntegerField()
    kind = serializers.ChoiceField(["text", "binary", "lfs", "submodule"])
    content = serializers.CharField(allow_null=True)
    editable = serializers.BooleanField()
    blob = serializers.CharField(help_text="Git's id of its bytes.")


class StretchSerializer(Fields):
    line = serializers.IntegerField(help_text="Its first, counted from 1.")
    lines = serializers.IntegerField()
    commit = serializers.CharField()


class BlamedSerializer(Fields):
    commit = serializers.CharField()
    author = serializers.CharField()
    time = serializers.DateTimeField()
    subject = serializers.CharField()
    has_receipt = serializers.BooleanField(help_text="It was made here.")


class BlameSerializer(Fields):
    ref = serializers.CharField(help_text="The commit whose lines these are.")
    stretches = StretchSerializer(many=True)
    commits = BlamedSerializer(many=True)


def show_file(workspace: Workspace, path: str) -> Response:
    file = workspace.read(path)
    content = text.readable(file.data) if file.kind == "text" else None
    if content and len(content) > LARGEST_SHOWN:
        raise TooLarge("file_too_large", f"The file has {len(content):,} bytes; {LARGEST_SHOWN:,} can be shown.")
    editable = content is not None and text.is_utf8(file.data) and workspace.policy.can_write(file.path)
    return Response(
        {
            "path": spell(file.path),
            "size": len(file.data),
            "kind": file.kind,
            "content": None if content is None else text.show(content),
            "editable": editable,
            "blob": workspace.existing(path, file.path).oid,
        }
    )


def show_folder(workspace: Workspace, path: str) -> Response:
    entries = [
        {"name": spell(name).rpartition("/")[2], "path": spell(name), "kind": kind}
        for name, kind in workspace.list_folder(path).items()
    ]
    return Response({"results": entries, "next": None})


class BrowseView(TenantView):
    needs = "use"

    def open(self, fields: type[Fields]) -> tuple[Workspace, dict[str, Any]]:
        self.rights = rights = access_repository(self.member, self.kwargs["id"], Level.READ)
        query = parse(fields, self.request.query_params)
        mirror, default = open_mirror(rights.repository), rights.repository.default_branch
        commit = mirror.tip(default) if query["ref"] in ("", "HEAD", default) else mirror.resolve(query["ref"])
        return open_commit(mirror, commit, rights), query


class Branches(BrowseView):
    @extend_schema(responses=BranchSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        branches = open_mirror(access_repository(self.member, id, Level.READ).repository).branches()
        return Response({"results": [{"name": n, "commit": tip} for n, tip in branches.items()], "next": None})


class Tree(BrowseView):
    @extend_schema(parameters=[BrowseQuerySerializer], responses=TreeEntrySerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """One folder's entries."""
        workspace, query = self.open(BrowseQuerySerializer)
        return show_folder(workspace, query["path"])


class FileContent(BrowseView):
    @extend_schema(parameters=[BrowseQuerySerializer], responses=FileContentSerializer)
    def get(self, request: Request, id: str) -> Response:
        workspace, query = self.open(BrowseQuerySerializer)
        return show_file(workspace, query["path"])


class Blame(BrowseView):
    @extend_schema(parameters=[BrowseQuerySerializer], responses=BlameSerializer)
    def get(self, request: Request, id: str) -> Response:
        """The commit that last changed each line. `GET /api/commits/{id}` leads on from one with a receipt."""
        workspace, query = self.open(BrowseQuerySerializer)
        stretches, commits = blame(workspace, query["path"])
        return Response(BlameSerializer({"ref": workspace.commit, "stretches": stretches, "commits": commits}).data)
