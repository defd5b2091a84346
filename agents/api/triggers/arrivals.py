from rest_framework import serializers

from agents.triggers.models import Arrival
from tenants.api.base import Fields


class ArrivalSerializer(Fields):
    id = serializers.CharField()
    event = serializers.CharField()
    status = serializers.ChoiceField(Arrival.Status.choices)
    code = serializers.CharField(help_text="Of a refusal or a failure.")
    outcome = serializers.CharField(help_text="What became of it, for people.")
    member_id = serializers.CharField(allow_null=True)
    session_id = serializers.CharField(help_text="Empty unless it began or continued one.")
    created_at = serializers.DateTimeField()
