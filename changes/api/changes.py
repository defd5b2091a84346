"""Shows changes. The routes that alter one also tell its session, and so live with the agents."""

import json
from typing import Any, get_args

from django.db.models import Q
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from changes.api.pulls import PullRequestSerializer, describe_pull
from changes.drafts import hunks_of, paths_of
from changes.flags import Flag, flags_for
from changes.hunks import ABSENT
from changes.ledger import version_of
from changes.looks import stamp_of
from changes.models import Change, ChangedFile, StoredHunk
from changes.patches import KINDS
from changes.review import access_change, level_to_decide, may_see
from tenants.access import Rights, usable_repositories
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level
from tenants.paths import spell

STATUSES = ("open", "committing", "committed", "reverted")


class HunkSerializer(Fields):
    id = serializers.CharField()
    kind = serializers.ChoiceField(KINDS)
    decision = serializers.ChoiceField(StoredHunk.Decision.choices)
    patch = serializers.CharField(help_text="One unified hunk, from its @@ line. Empty if it has no lines.")
    summary = serializers.CharField()
    added = serializers.IntegerField()
    removed = serializers.IntegerField()
    sizes = serializers.ListField(
        child=serializers.IntegerField(), allow_null=True, help_text="If it is binary: bytes before and after."
    )
    paths = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="If it moves the file: from and to."
    )
    modes = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="If it changes the mode: from and to."
    )
    comment = serializers.CharField()
    conflict = serializers.BooleanField(help_text="It adds conflict markers, and cannot be accepted.")
    step = serializers.CharField(help_text="Names one of the change's reasons.")
    arrived = serializers.IntegerField(help_text="The `revision` at which it was staged.")


class ChangedFileSerializer(Fields):
    id = serializers.CharField()
    path = serializers.CharField()
    old_path = serializers.CharField(allow_null=True)
    status = serializers.ChoiceField(["added", "deleted", "renamed", "modified"])
    blob = serializers.CharField(help_text="Git's id of its staged bytes.")
    stamp = serializers.CharField(help_text="Changes when its hunks do, but not when they are decided.")
    flags = serializers.ListField(
        child=serializers.ChoiceField(get_args(Flag)), help_text="It is a CI workflow, or instructs agents."
    )
    hunks = HunkSerializer(many=True)


class ChangeSummarySerializer(Fields):
    id = serializers.CharField()
    session_id = serializers.CharField()
    repo_id = serializers.CharField(source="repository_id")
    branch = serializers.CharField()
    author_id = serializers.CharField()
    author_name = serializers.CharField(source="author.username")
    status = serializers.SerializerMethodField()
    commit = serializers.SerializerMethodField()
    revert_commit = serializers.SerializerMethodField()
    message = serializers.CharField()
    pull_request = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField()

    @extend_schema_field(PullRequestSerializer(allow_null=True))
    def get_pull_request(self, change: Change) -> dict[str, Any] | None:
        entries = change.pull_commits.all() if change.commit else ()
        return describe_pull(next((entry.pull_request for entry in entries), None))

    @extend_schema_field(serializers.ChoiceField(STATUSES))
    def get_status(self, change: Change) -> str:
        return "committing" if change.status == Change.Status.OPEN and hasattr(change, "intent") else change.status

    def get_commit(self, change: Change) -> str | None:
        return change.commit or None

    def get_revert_commit(self, change: Change) -> str | None:
        return change.revert_commit or None


class ContentsSerializer(Fields):
    version = serializers.CharField(help_text="Covers the accepted hunks. A commit must quote it.")
    revision = serializers.IntegerField(help_text="Grows with every write to the change.")
    delta = serializers.BooleanField(help_text="`files` has only those written `since`, and none has gone.")
    files = ChangedFileSerializer(many=True)
    more_files = serializers.IntegerField(help_text="How many `first` left out.")
    hidden_files = serializers.IntegerField(help_text="How many more it changes that you may not read.")
    can_check = serializers.BooleanField()
    can_decide = serializers.BooleanField()
    can_commit = serializers.BooleanField()


class ChangeSerializer(ChangeSummarySerializer, ContentsSerializer):
    pass


class SinceSerializer(Fields):
    since = serializers.IntegerField(
        min_value=0,
        max_value=2**62,
        required=False,
        help_text="A `revision` that you hold. The answer may then be a `delta`, and cost no more than what is new.",
    )


class ExtentSerializer(SinceSerializer):
    first = serializers.IntegerField(
        min_value=1,
        max_value=1000,
        required=False,
        help_text="Only so many files, in the order of a tree, to draw a first screen with. Never a `delta`.",
    )


_HUNK_COLUMNS = (
    "kind",
    "decision",
    "patch",
    "summary",
    "added",
    "removed",
    "sizes",
    "comment",
    "conflict",
    "step",
    "arrived",
)
_READ = ("public_id", "place", *_HUNK_COLUMNS)


def _describe_hunk(hunk: StoredHunk) -> dict[str, Any]:
    """Plain dictionaries, since a serializer takes too long over thousands of hunks."""
    place = {} if hunk.kind == "edit" else json.loads(hunk.place)
    return {
        "id": hunk.public_id,
        **{name: getattr(hunk, name) for name in _HUNK_COLUMNS},
        "paths": [spell(path) for path in place.get("paths") or ()] or None,
        "modes": [f"{mode:06o}" for mode in place.get("modes") or ()] or None,
    }


def _describe_file(file: ChangedFile, rows: list[StoredHunk]) -> dict[str, Any]:
    moved = file.base_mode != ABSENT and file.base_path != file.staged_path
    status = "renamed" if moved else "modified"
    hunks = list(map(_describe_hunk, rows))
    return {
        "id": str(file.id),
        "path": spell(file.staged_path),
        "old_path": spell(file.base_path) if moved else None,
        "status": "added" if file.base_mode == ABSENT else "deleted" if file.staged_mode == ABSENT else status,
        "blob": file.staged_oid,
        "stamp": stamp_of(hunk["id"] for hunk in hunks),
        "flags": flags_for(paths_of(file, rows)),
        "hunks": hunks,
    }


def show_change(change_id: str, rights: Rights, since: int | None = None, first: int | None = None) -> Response:
    # The change is read before its files, so `version` never covers more than is shown.
    change = Change.objects.select_related("intent", "author").get(pk=change_id)
    rows = ChangedFile.objects.filter(change=change)
    delta = since is not None and not first and change.whole_revision <= since <= change.revision
    files = list(rows.filter(revision__gt=since) if delta else rows)
    cut = bool(first and len(files) > first)
    hunks = hunks_of(files, _READ, ~Q(kind="edit") if cut else Q())  # edits name no path
    visible = [file for file in files if may_see(rights, file, hunks[file.id])]
    visible.sort(key=lambda file: (file.staged_path, file.id))
    if delta and len(visible) < len(files):
        return show_change(change_id, rights)
    shown = sorted(visible, key=lambda file: file.staged_path.split("/"))[:first] if cut else visible
    hunks = hunks_of(shown, _READ) if cut else hunks
    review = {
        "version": version_of(change),
        "revision": change.revision,
        "delta": delta,
        "files": [_describe_file(file, hunks[file.id]) for file in shown],
        "more_files": len(visible) - len(shown),
        "hidden_files": len(files) - len(visible),
        "can_check": rights.reaches(Level.PROPOSE),
        "can_decide": rights.reaches(level_to_decide(change, rights.member)),
        "can_commit": rights.reaches(Level.COMMIT),
    }
    return Response({**ChangeSummarySerializer(change).data, **review})


class ChangeQuerySerializer(Fields):
    session_id = serializers.CharField(required=False)


class ChangeList(TenantView):
    needs = "use"
    ordering = "-created_at"

    @extend_schema(parameters=[OpenApiParameter("session_id")], responses=ChangeSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Changes to the repositories that you may read, newest first."""
        changes = Change.objects.filter(repository__in=usable_repositories(self.member)).select_related(
            "intent", "author"
        )
        changes = changes.prefetch_related("pull_commits__pull_request")
        return self.page(changes.filter(**parse(ChangeQuerySerializer, request.query_params)), ChangeSummarySerializer)


class ChangeDetail(TenantView):
    needs = "use"

    @extend_schema(parameters=[ExtentSerializer], responses=ChangeSerializer)
    def get(self, request: Request, id: str) -> Response:
        change, rights = access_change(self.member, id, Level.READ)
        return show_change(change.id, rights, **parse(ExtentSerializer, request.query_params))
