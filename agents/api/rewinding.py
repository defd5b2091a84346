from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import open_transcript, refusal_to_show, speak_in
from agents.api.commands import TermsSerializer, terms_in
from agents.api.fields import Attachments, Focus, Prose
from agents.api.proving.stories import RecordedDiffSerializer
from agents.api.sessions import SessionSerializer, listed_sessions, show_session
from agents.rewinding.family import parted_at, relatives_of
from agents.rewinding.forking import fork
from agents.rewinding.returning import rewind
from agents.skills.slash import expand
from changes.comparing import compare
from changes.git.mirror import Mirror
from changes.staging import open_workspace
from tenants.access import rights_of
from tenants.api.base import Fields, ListPage, TenantView, parse
from tenants.models import Level
from tenants.problems import Invalid
from tenants.recording import record
from tenants.vault import tenant_redactor

MOST_LISTED = 100
_STEP = "The last event to keep. With 0, none is kept."


class ForkSerializer(Fields):
    seq = serializers.IntegerField(min_value=0, max_value=2**62, default=None, allow_null=True, help_text=_STEP)


class RewindSerializer(TermsSerializer):
    seq = serializers.IntegerField(min_value=0, max_value=2**62, help_text=_STEP)
    prompt = Prose(default=None, allow_null=True, help_text="Starts a run from there. If that is refused, so is all.")
    attachment_ids = Attachments()
    focus = Focus(default=list, allow_null=True)


class RewindAnswerSerializer(Fields):
    differing = serializers.ListField(
        child=serializers.CharField(), help_text="Files that are not as they were: accepted hunks and the base stay."
    )
    run_id = serializers.CharField(allow_null=True)


class RelativeSerializer(Fields):
    id = serializers.CharField()
    title = serializers.CharField()
    forked_from_id = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()


class RelativesSerializer(ListPage):
    results = RelativeSerializer(many=True)


class ForkComparisonSerializer(Fields):
    last_common_seq = serializers.IntegerField(help_text="The `seq` of the last event that both have.")
    files = RecordedDiffSerializer(many=True, help_text="From this session's files to the other's.")
    more_files = serializers.IntegerField()


class Fork(TenantView):
    needs = "use"

    @extend_schema(request=ForkSerializer, responses={201: SessionSerializer})
    def post(self, request: Request, id: str) -> Response:
        """A new, idle session with the conversation and the staged files as of event `seq`, or of now."""
        session, body = speak_in(self.member, id), parse(ForkSerializer, request.data)
        return show_session(fork(session.id, body["seq"], rights=rights_of(self.member, session.repository)).id, 201)


class Rewind(TenantView):
    needs = "use"

    @extend_schema(request=RewindSerializer, responses=RewindAnswerSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Takes the conversation and the staged files back to event `seq`. While it runs, or across a commit: 409."""
        session, body = speak_in(self.member, id), parse(RewindSerializer, request.data)
        rights = rights_of(self.member, session.repository)
        differing, run_id = rewind(
            session,
            body["seq"],
            body["prompt"] and expand(body["prompt"], session, self.member),
            body["focus"] or [],
            rights=rights,
            attachments=body.get("attachment_ids", ()),
            terms=terms_in(body),
        )
        return Response({"differing": differing, "run_id": run_id})


class Relatives(TenantView):
    needs = "use"

    @extend_schema(responses=RelativesSerializer)
    def get(self, request: Request, id: str) -> Response:
        """Its origins, its forks and theirs: those of the newest 100 that you may open."""
        session = open_transcript(self.member, id)
        related = listed_sessions().filter(pk__in=relatives_of(session)).order_by("-created_at")[:MOST_LISTED]
        rights = rights_of(self.member, session.repository)  # a fork is on its origin's
        shown = [each for each in related if refusal_to_show(self.member, each, rights) is None]
        if shown and session.member_id != self.member.id:  # a title quotes its prompt
            record("session:list", {"session_ids": [each.id for each in shown]}, actor=self.member)
        return Response(RelativesSerializer({"results": shown}).data)


class Comparison(TenantView):
    needs = "use"

    @extend_schema(responses=ForkComparisonSerializer)
    def get(self, request: Request, id: str, other_id: str) -> Response:
        """Where two sessions parted, and how their files differ now, as far as you may read them."""
        pair = [open_transcript(self.member, each) for each in (id, other_id)]
        if pair[0].repository_id != pair[1].repository_id:
            raise Invalid("not_comparable", "Those sessions are on different repositories. Choose a fork of this one.")
        rights = rights_of(self.member, pair[0].repository).require(Level.READ)
        mirror = Mirror(rights.repository)
        ours, theirs = (open_workspace(mirror, each.change, rights) for each in pair)
        files, more = compare(ours, theirs, tenant_redactor())
        answer = {"last_common_seq": parted_at(*pair), "files": files, "more_files": more}
        return Response(ForkComparisonSerializer(answer).data)
