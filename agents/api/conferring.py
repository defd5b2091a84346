from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import speak_in
from agents.api.commands import TermsSerializer, terms_in
from agents.api.fields import Prose
from agents.api.runs import RunSerializer
from agents.conferring import plans, questions
from tenants.api.base import Fields, TenantView, parse


class PlanApprovalSerializer(TermsSerializer):
    plan = Prose(default=None, allow_null=True, help_text="As you edited it. By default, the last one proposed.")


class QuestionAnswerSerializer(Fields):
    answer = Prose()


class ApprovePlan(TenantView):
    needs = "use"

    @extend_schema(request=PlanApprovalSerializer, responses={202: RunSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Takes the session out of plan mode, and starts a run that builds the plan."""
        session, body = speak_in(self.member, id), parse(PlanApprovalSerializer, request.data)
        return Response(RunSerializer(plans.approve_plan(session.id, body["plan"], terms_in(body))).data, 202)


class AnswerQuestion(TenantView):
    needs = "use"

    @extend_schema(request=QuestionAnswerSerializer, responses={204: None})
    def post(self, request: Request, id: str, question_id: str) -> Response:
        """Answers the agent's question, and its run goes on. If it no longer waits: 409."""
        session = speak_in(self.member, id)
        questions.answer(session.id, question_id, parse(QuestionAnswerSerializer, request.data)["answer"])
        return Response(status=204)
