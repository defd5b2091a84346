"""What helps to set a model up. Nothing here saves one."""

from typing import get_args

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.endpoints.connection import APIS, ConnectionSerializer
from agents.api.endpoints.fields import ModelInputSerializer, PricesSerializer
from agents.api.endpoints.settings import ModelView
from agents.endpoints.diagnosing import Status, Step, diagnose
from agents.endpoints.facts import look_up
from agents.endpoints.offering import offered_by
from agents.endpoints.saving import draft_endpoint
from agents.providers.presets import PRESETS
from tenants.api.base import Fields, ListPage, parse


class PresetSerializer(Fields):
    id = serializers.ChoiceField(list(PRESETS))
    name = serializers.CharField(source="label")
    api = serializers.ChoiceField(APIS)
    base_url = serializers.CharField(help_text="Empty where each customer has their own.")
    needs_key = serializers.BooleanField()


class PresetsSerializer(ListPage):
    results = PresetSerializer(many=True)


class FactsQuerySerializer(Fields):
    preset = serializers.ChoiceField(list(PRESETS))
    model = serializers.CharField(max_length=200)


class FactsSerializer(Fields):
    id = serializers.CharField(help_text="The model's name at the endpoint.")
    context_window = serializers.IntegerField(allow_null=True)
    max_output_tokens = serializers.IntegerField(allow_null=True)
    prices = PricesSerializer(allow_null=True, help_text="Null if unknown, which is not free.")
    prices_from = serializers.ChoiceField(["endpoint", "bundled"], allow_null=True)
    dearer_above = serializers.IntegerField(allow_null=True, help_text="A longer prompt costs more than `prices` say.")
    cheaper_off_peak = serializers.BooleanField()
    sees_images = serializers.BooleanField(help_text="False also where it is unknown.")


class OfferSerializer(ListPage):
    results = FactsSerializer(many=True)


class FindingSerializer(Fields):
    step = serializers.ChoiceField(get_args(Step))
    status = serializers.ChoiceField(get_args(Status))
    code = serializers.CharField()
    detail = serializers.CharField()
    key = serializers.IntegerField(allow_null=True, help_text="Its place among the model's keys, from 1.")


class DiagnosisSerializer(Fields):
    ok = serializers.BooleanField(help_text="No finding is a failure.")
    code = serializers.CharField(help_text="That of the worst finding, or `ok`.")
    detail = serializers.CharField()
    latency_ms = serializers.IntegerField(help_text="Of the first call.")
    findings = FindingSerializer(many=True)


class PresetList(ModelView):
    @extend_schema(responses=PresetsSerializer)
    def get(self, request: Request) -> Response:
        return Response(PresetsSerializer({"results": PRESETS.values()}).data)


class ModelFacts(ModelView):
    @extend_schema(parameters=[FactsQuerySerializer], responses=FactsSerializer)
    def get(self, request: Request) -> Response:
        """A vendor's list prices and window for a model, from the bundled list."""
        asked = parse(FactsQuerySerializer, request.query_params)
        return Response(FactsSerializer(look_up(asked["preset"], "", asked["model"])).data)


class DraftOffer(ModelView):
    @extend_schema(request=ConnectionSerializer, responses=OfferSerializer)
    def post(self, request: Request) -> Response:
        """Asks an endpoint for its models, before any is saved."""
        draft = draft_endpoint(None, parse(ConnectionSerializer, request.data))
        return Response(OfferSerializer({"results": offered_by(draft, actor=self.member)}).data)


class ModelOffer(ModelView):
    @extend_schema(request=ConnectionSerializer, responses=OfferSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Asks a saved model's endpoint for its models, with any changes given. They are not saved."""
        draft = draft_endpoint(self.endpoint(), parse(ConnectionSerializer, request.data, partial=True))
        return Response(OfferSerializer({"results": offered_by(draft, actor=self.member)}).data)


class DraftTest(ModelView):
    @extend_schema(request=ModelInputSerializer, responses=DiagnosisSerializer)
    def post(self, request: Request) -> Response:
        """Tests a model before it is saved."""
        draft = draft_endpoint(None, parse(ModelInputSerializer, request.data))
        return Response(DiagnosisSerializer(diagnose(draft, saved=False, actor=self.member)).data)


class ModelTest(ModelView):
    @extend_schema(request=ModelInputSerializer(partial=True), responses=DiagnosisSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Makes a real tool call with each key, and says what is wrong. Any changes given are tried, not saved."""
        endpoint, changes = self.endpoint(), parse(ModelInputSerializer, request.data, partial=True)
        diagnosis = diagnose(draft_endpoint(endpoint, changes), saved=not changes, actor=self.member)
        return Response(DiagnosisSerializer(diagnosis).data)
