from rest_framework import serializers

from agents.triggers.models import Arrival
from tenants.api.base import Fields, OptionalText


class ArrivalSerializer(Fields):
    id = serializers.CharField()
    event = serializers.CharField()
    status = serializers.ChoiceField(Arrival.Status.choices)
    code = serializers.CharField(help_text="Of a refusal or a failure.")
    outcome = serializers.CharField(help_text="What became of it, for people.")
    member_id = serializers.CharField(allow_null=True)
    session_id = OptionalText(help_text="Null unless it began or continued one.")
    created_at = serializers.DateTimeField()


class DeliveryAnswerSerializer(Fields):
    repeat = serializers.BooleanField(help_text="It came before, so nothing more is done.")
