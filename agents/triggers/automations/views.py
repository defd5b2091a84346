import json
from collections.abc import Sequence
from itertools import islice
from typing import Any

from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.runs import add_bills
from agents.api.triggers.arrivals import DeliveryAnswerSerializer
from agents.api.webhooks import RotationSerializer, SigningSecretSerializer
from agents.triggers.automations import access, editing, fields, webhooks
from agents.triggers.automations.figures import figures_of, history
from agents.triggers.automations.firing import run_now
from agents.triggers.automations.models import Automation
from agents.triggers.automations.timetable import read_timetable
from tenants.access import active_members, find
from tenants.api.base import Fields, OpenView, TenantView, parse
from tenants.models import Repository
from tenants.outages import refuse_during_outage


class AutomationView(TenantView):
    needs = "use"

    def shown(self, automations: Sequence[Automation], shape: type[Fields] = fields.AutomationSerializer) -> Any:
        for automation, figures in zip(automations, figures_of(automations), strict=True):
            vars(automation)["figures"] = figures
        return shape(automations, many=True, context={"request": self.request}).data


class AutomationList(AutomationView):
    @extend_schema(responses=fields.AutomationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your own. Owners, admins and auditors get everyone's."""
        return self.get_paginated_response(self.shown(self.paginate_queryset(access.visible_to(self.member)) or ()))

    @extend_schema(request=fields.NewAutomationSerializer, responses={201: fields.CreatedAutomationSerializer})
    def post(self, request: Request) -> Response:
        body = parse(fields.NewAutomationSerializer, request.data)
        repository, named = find(Repository.objects.all(), body.pop("repo_id"), "repository"), body.pop("member_id")
        member = find(active_members(), named, "member") if named else self.member
        access.check_acting_as(self.member, member, repository)
        automation, secret = editing.create_automation(member, repository, body, actor=self.member)
        vars(automation)["new_secret"] = secret
        return Response(self.shown([automation], fields.CreatedAutomationSerializer)[0], 201)


class AutomationDetail(AutomationView):
    @extend_schema(responses=fields.AutomationSerializer)
    def get(self, request: Request, id: str) -> Response:
        return Response(self.shown([access.see(self.member, id)])[0])

    @extend_schema(request=fields.AutomationSettingsSerializer, responses=fields.AutomationSerializer)
    def patch(self, request: Request, id: str) -> Response:
        """Edits, pauses or resumes it. An admin may pause anyone's."""
        access.halt(self.member, id)
        body = parse(fields.AutomationSettingsSerializer, request.data, partial=True)
        paused = body.pop("paused", None)
        if body or paused is False:
            editing.update_automation(access.direct(self.member, id), body, resume=paused is False, actor=self.member)
        if paused:
            editing.pause_automation(id, actor=self.member)
        return self.get(request, id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Its sessions stay."""
        editing.delete_automation(access.halt(self.member, id), actor=self.member)
        return Response(status=204)


class AutomationHistory(AutomationView):
    ordering = "-created_at"

    @extend_schema(responses=fields.BilledFiringSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """Each time that it was due, the newest first."""
        firings = self.paginate_queryset(history().filter(automation=access.see(self.member, id))) or ()
        add_bills(firing.run for firing in firings if firing.run)
        return self.get_paginated_response(fields.BilledFiringSerializer(firings, many=True).data)


class AutomationRun(AutomationView):
    @extend_schema(request=fields.AutomationRunSerializer, responses={202: fields.FiringSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Runs it now, even if it is paused."""
        automation = access.direct(self.member, id)
        payload = parse(fields.AutomationRunSerializer, request.data)["payload"]
        body = payload if isinstance(payload, str) else json.dumps(payload, ensure_ascii=False)
        firing = run_now(automation, body, actor=self.member)
        return Response(fields.FiringSerializer(find(history(), firing.id, "automation")).data, 202)


class AutomationSecret(AutomationView):
    @extend_schema(request=RotationSerializer, responses=SigningSecretSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Replaces a webhook's secret."""
        automation = access.direct(self.member, id)
        hours = parse(RotationSerializer, request.data)["keep_old_hours"]
        return Response({"secret": webhooks.rotate_secret(automation.id, hours, actor=self.member)})


class AutomationPreview(AutomationView):
    @extend_schema(parameters=[fields.TimetableQuerySerializer], responses=fields.TimetableSerializer)
    def get(self, request: Request) -> Response:
        """When a schedule would fire."""
        timetable = read_timetable(**parse(fields.TimetableQuerySerializer, request.query_params.dict()))
        times = list(islice(timetable.after(timezone.now()), 5))
        return Response(fields.TimetableSerializer({"description": timetable.describe(), "times": times}).data)


class AutomationDeliveries(OpenView):
    @extend_schema(
        parameters=[
            OpenApiParameter(f"webhook-{name}", str, OpenApiParameter.HEADER, required=True)
            for name in ("id", "timestamp", "signature")
        ],
        request={"application/json": OpenApiTypes.ANY, "text/plain": OpenApiTypes.STR},
        responses={202: DeliveryAnswerSerializer},
    )
    def post(self, request: Request, id: str) -> Response:
        """Takes a delivery that is signed as in Standard Webhooks, with no token."""
        refuse_during_outage()
        return Response({"repeat": not webhooks.accept(id, request.headers, request.body)}, 202)
