"""Run, steer, stop and compact. Each is one function that both HTTP and the WebSocket call, so they cannot drift."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents import runs
from agents.access import halt_in, speak_in
from agents.api.fields import Attachments, Focus, Prose
from agents.api.runs import GoalSerializer, RunSerializer
from agents.billing.totals import Totals
from agents.live.following import Subscription
from agents.live.sse import hand_over, wants_stream
from agents.models import InboxItem, Run
from agents.skills.slash import expand
from tenants.api.base import Fields, TenantView, parse
from tenants.authentication import credential_of
from tenants.models import Member
from tenants.prepared import Prepared

_run = Prepared(lambda id: Run.objects.filter(pk=id))


class TermsSerializer(Fields):
    goal = GoalSerializer(required=False, allow_null=True)
    unattended = serializers.BooleanField(
        default=None, allow_null=True, help_text="Nobody will answer a question. By default, a bot's run is."
    )


def terms_in(fields: dict[str, Any]) -> runs.Terms:
    return runs.Terms(fields["unattended"], fields.get("goal"))


class PromptSerializer(TermsSerializer):
    prompt = Prose()
    attachment_ids = Attachments()
    focus = Focus(default=list, allow_null=True)


class SteerSerializer(Fields):
    message = Prose()
    attachment_ids = Attachments()
    when = serializers.ChoiceField(InboxItem.When.choices, default=InboxItem.When.NEXT_STEP)
    focus = Focus(default=list, allow_null=True)
    run_id = serializers.CharField(default=None, allow_null=True, help_text="If that run has ended: 409.")


class CompactSerializer(Fields):
    instructions = serializers.CharField(
        max_length=2000, default="", allow_blank=True, help_text="What the summary should dwell on."
    )


class CompactAnswerSerializer(Fields):
    run_id = serializers.CharField()


class StoppingSerializer(Fields):
    run_id = serializers.CharField(allow_null=True)


class SteeringSerializer(Fields):
    id = serializers.CharField()
    run_id = serializers.CharField()


def run(member: Member, session_id: str, body: Any) -> dict[str, Any]:
    session, fields = speak_in(member, session_id), parse(PromptSerializer, body)
    started = runs.start_run(
        session.id,
        expand(fields["prompt"], session, member),
        fields["focus"] or [],
        attachments=fields.get("attachment_ids", ()),
        terms=terms_in(fields),
    )
    vars(started)["bill"] = Totals()  # as it stood when it began
    return RunSerializer(started).data


def steer(member: Member, session_id: str, body: Any) -> dict[str, Any]:
    session, fields = speak_in(member, session_id), parse(SteerSerializer, body)
    message, focus = expand(fields["message"], session, member), fields["focus"] or []
    steer_id, run_id = runs.steer(
        session.id, message, fields["when"], focus, fields["run_id"], fields.get("attachment_ids", ())
    )
    return {"id": steer_id, "run_id": run_id}


def stop(member: Member, session_id: str, body: Any) -> dict[str, Any]:
    return {"run_id": runs.stop(halt_in(member, session_id).id, actor=member)}


def compact(member: Member, session_id: str, body: Any) -> dict[str, Any]:
    session, fields = speak_in(member, session_id), parse(CompactSerializer, body)
    return {"run_id": runs.compact(session.id, fields["instructions"], actor=member)}


COMMANDS: dict[str, Callable[[Member, str, Any], dict[str, Any]]] = {
    command.__name__: command for command in (run, steer, stop, compact)
}


class StartRun(TenantView):
    needs = "use"

    @extend_schema(request=PromptSerializer, responses={202: RunSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Starts a run. With `Accept: text/event-stream`, answers 200 with its events until it ends."""
        return Response(run(self.member, id, request.data), 202)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Response:
        """Here, so that a repeat of an `Idempotency-Key` streams the same run."""
        if response.status_code == 202 and wants_stream(request):
            for started in _run(response.data["id"]):
                credential, after = credential_of(request, self.member), started.first_seq - 1
                subscription = Subscription(started.tenant_id, started.session_id, credential, after, started.id)
                response = hand_over(request, subscription)
        return super().finalize_response(request, response, *args, **kwargs)


class Steer(TenantView):
    needs = "use"

    @extend_schema(request=SteerSerializer, responses={202: SteeringSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Redirects the run. On an idle session, and with no `run_id`, it starts one."""
        return Response(steer(self.member, id, request.data), 202)


class Compact(TenantView):
    needs = "use"

    @extend_schema(request=CompactSerializer, responses={202: CompactAnswerSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Compacts the conversation before the run's next step. An idle session gets a run for this alone."""
        return Response(compact(self.member, id, request.data), 202)


class Stop(TenantView):
    needs = "use"

    @extend_schema(request=None, responses={202: StoppingSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Stops the run, if one is going. Its staged work is kept."""
        return Response(stop(self.member, id, None), 202)
