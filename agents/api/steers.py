from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import speak_in
from agents.api.fields import Focus, Prose
from agents.models import InboxItem
from agents.skills.slash import expand
from agents.steers import edit_steer, withdraw_steer
from tenants.api.base import Fields, TenantView, parse


class QueuedSteerSerializer(Fields):
    id = serializers.CharField()
    message = serializers.CharField(source="text")
    when = serializers.ChoiceField(InboxItem.When.choices)
    focus = serializers.ListField(child=serializers.CharField(), source="paths")


class SteerEditSerializer(Fields):
    message = Prose()
    when = serializers.ChoiceField(InboxItem.When.choices, help_text="`now` sends it at once.")
    focus = Focus()


class QueuedSteer(TenantView):
    needs = "use"

    @extend_schema(request=SteerEditSerializer, responses=QueuedSteerSerializer)
    def patch(self, request: Request, id: str, steer_id: str) -> Response:
        """Edits a steer that still waits. Once it is taken: 409."""
        session, changes = speak_in(self.member, id), parse(SteerEditSerializer, request.data, partial=True)
        if "message" in changes:
            changes["message"] = expand(changes["message"], session, self.member)
        item = edit_steer(session.id, steer_id, changes)
        return Response(QueuedSteerSerializer(item).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str, steer_id: str) -> Response:
        """Withdraws a steer that still waits. Once it is taken: 409."""
        withdraw_steer(speak_in(self.member, id).id, steer_id)
        return Response(status=204)
