from typing import Any, get_args

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import open_transcript, speak_in
from agents.api.routing import LONGEST_ROUTE
from agents.api.runs import RunSerializer, add_bills, places_of
from agents.export.document import export_session, file_name
from agents.models import LONGEST_TITLE, Session
from agents.profiles.models import Profile
from agents.providers.base import Effort
from agents.routing.choosing import choose
from agents.session_search import matching
from agents.sessions import columns_for, create_session, delete_session, plan_opening, update_session
from tenants.access import access_repository, find, require, usable_repositories
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level
from tenants.recording import record


class SessionTriggerSerializer(Fields):
    kind = serializers.ChoiceField(["git_host", "automation", "chat"])
    label = serializers.CharField()  # type: ignore[assignment]
    url = serializers.CharField(help_text="It may be empty, or a path of the workbench.")


class SessionSerializer(Fields):
    id = serializers.CharField()
    title = serializers.CharField()
    repo_id = serializers.CharField(source="repository_id")
    repo_name = serializers.CharField(source="repository.name")
    branch = serializers.CharField(source="change.branch")
    model_id = serializers.CharField(source="endpoint_id", allow_null=True)
    model_name = serializers.CharField(source="endpoint.name", allow_null=True)
    route_id = serializers.CharField(allow_null=True, help_text="In place of a model.")
    route_name = serializers.CharField(source="route.name", allow_null=True)
    fallback_model_ids = serializers.ListField(source="fallback_ids", child=serializers.CharField())
    reasoning_effort = serializers.SerializerMethodField(help_text="Null leaves it to the model.")
    context_tokens = serializers.IntegerField(help_text="About what its next request holds.")
    context_window = serializers.IntegerField(allow_null=True, help_text="What its model takes, if that is known.")
    scripted = serializers.BooleanField(help_text="Its replies are, or were, the tour's canned ones.")
    mode = serializers.ChoiceField(Session.Mode.choices)
    profile_name = serializers.CharField(help_text="Empty if it was opened without one.")
    trigger = SessionTriggerSerializer(allow_null=True, help_text="What began it, if that was outside.")
    parent_id = serializers.CharField(allow_null=True, help_text="If it is a subagent's, which no list shows.")
    member_id = serializers.CharField()
    member_name = serializers.CharField(source="member.username")
    change_id = serializers.CharField(help_text="Its open change.")
    shared = serializers.BooleanField(help_text="Other members may open it, if they may read all that it read.")
    archived = serializers.BooleanField()
    forked_from_id = serializers.CharField(allow_null=True, help_text="Its origin, if a fork.")
    last_seq = serializers.IntegerField(help_text="That of its latest event.")
    status = serializers.SerializerMethodField()
    last_run = RunSerializer(allow_null=True)
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()

    @extend_schema_field(serializers.ChoiceField(["idle", "queued", "running", "waiting"]))
    def get_status(self, session: Session) -> str:
        return session.last_run.status if session.busy and session.last_run else "idle"

    @extend_schema_field(serializers.ChoiceField(get_args(Effort), allow_null=True))
    def get_reasoning_effort(self, session: Session) -> str | None:
        return session.reasoning_effort or None


class ModelChoiceSerializer(Fields):
    model_id = serializers.CharField(required=False, allow_null=True)
    route_id = serializers.CharField(required=False, allow_null=True, help_text="In place of a model.")
    fallback_model_ids = serializers.ListField(
        child=serializers.CharField(),
        max_length=LONGEST_ROUTE,
        required=False,
        allow_null=True,
        help_text="Tried in turn when the model or the route fails.",
    )
    reasoning_effort = serializers.ChoiceField(get_args(Effort), required=False, allow_null=True)


class NewSessionSerializer(ModelChoiceSerializer):
    repo_id = serializers.CharField()
    branch = serializers.CharField(max_length=255, default="", allow_blank=True, allow_null=True)
    mode = serializers.ChoiceField(
        Session.Mode.choices, required=False, help_text="By default `build`, or the profile's."
    )
    profile_id = serializers.CharField(default=None, allow_null=True)
    change_id = serializers.CharField(default=None, allow_null=True, help_text="An open change to take over.")


class SessionSettingsSerializer(ModelChoiceSerializer):
    title = serializers.CharField(max_length=LONGEST_TITLE)
    mode = serializers.ChoiceField(Session.Mode.choices, help_text="Only while it is idle.")
    shared = serializers.BooleanField()
    archived = serializers.BooleanField(help_text="Its next run brings it back.")

    def validate_title(self, title: str) -> str:
        return " ".join(title.split())


class SessionQuerySerializer(Fields):
    scope = serializers.ChoiceField(["mine", "all"], default="mine")
    q = serializers.CharField(
        max_length=200, default="", allow_blank=True, help_text="Words from the title, prompts, steers or replies."
    )
    archived = serializers.BooleanField(
        default=None, allow_null=True, help_text="If not given, only a search finds archived sessions."
    )


def listed_sessions() -> QuerySet[Session]:
    related = ("repository", "change", "endpoint", "route", "member", "last_run")
    return Session.objects.filter(deleted=False).select_related(*related)


def show_session(session_id: str, status: int = 200) -> Response:
    return Response(SessionSerializer(find(listed_sessions(), session_id, "session")).data, status)


class SessionList(TenantView):
    needs = "use"
    ordering = "-prompted_at"

    def show(self, rows: QuerySet[Any]) -> Response:
        sessions = self.paginate_queryset(rows) or ()
        add_bills(runs := [session.last_run for session in sessions if session.last_run])
        shown = SessionSerializer(sessions, many=True, context={"places": places_of(runs)})
        return self.get_paginated_response(shown.data)

    @extend_schema(parameters=[SessionQuerySerializer], responses=SessionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your sessions, the last prompted first. Owners, admins and auditors may list all, which is recorded."""
        query = parse(SessionQuerySerializer, request.query_params.dict())
        sessions = matching(listed_sessions().filter(parent=None), query["q"])
        if query["archived"] is not None or not query["q"]:
            sessions = sessions.filter(archived=bool(query["archived"]))
        if query["scope"] == "mine":
            mine = sessions.filter(member=self.member, repository__in=usable_repositories(self.member))
            return self.show(mine)
        require(self.member, "audit")
        response = self.show(sessions)
        if others := [row["id"] for row in response.data["results"] if row["member_id"] != self.member.id]:
            searched = {"q": query["q"]} if query["q"] else {}
            record("session:list", {"session_ids": others, **searched}, actor=self.member)  # a title quotes its prompt
        return response

    @extend_schema(request=NewSessionSerializer, responses={201: SessionSerializer})
    def post(self, request: Request) -> Response:
        body = parse(NewSessionSerializer, request.data)
        rights = access_repository(self.member, body["repo_id"], Level.PROPOSE)
        named = body["profile_id"]
        columns = columns_for(rights.repository, find(Profile.objects.all(), named, "profile") if named else None, body)
        return show_session(create_session(plan_opening(rights, body["branch"], columns, body["change_id"])).id, 201)


class SessionDetail(TenantView):
    needs = "use"

    @extend_schema(responses=SessionSerializer)
    def get(self, request: Request, id: str) -> Response:
        return show_session(open_transcript(self.member, id).id)

    @extend_schema(request=SessionSettingsSerializer, responses=SessionSerializer)
    def patch(self, request: Request, id: str) -> Response:
        """Renames, shares or archives it, or changes its mode, or its models or their effort from the next call on."""
        session, settings = speak_in(self.member, id), parse(SessionSettingsSerializer, request.data, partial=True)
        own: dict[str, Any] = {
            name: settings[name] for name in ("title", "shared", "archived", "mode") if name in settings
        }
        update_session(session.id, own, choose(session.repository, settings), actor=self.member)
        return show_session(session.id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Erases its conversation and staged work. Its audit records, usage and commits stay. While it runs: 409."""
        delete_session(speak_in(self.member, id).id, actor=self.member)
        return Response(status=204)


class SessionExport(TenantView):
    needs = "use"

    @extend_schema(responses={(200, "text/markdown"): str})
    def get(self, request: Request, id: str) -> HttpResponse:
        """The conversation as a Markdown file."""
        session = open_transcript(self.member, id)
        return HttpResponse(
            export_session(session, actor=self.member),
            content_type="text/markdown; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, file_name(session))},
        )
