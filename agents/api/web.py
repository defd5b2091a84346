"""A tenant's access to the web. Only its admins see or change it."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.trials import TrialSerializer, outcome_of
from agents.web import setting
from agents.web.models import web_access
from tenants.api.base import Fields, TenantView, parse


class WebAccessSerializer(Fields):
    hosts = serializers.ListField(
        child=serializers.CharField(max_length=260),
        max_length=1000,
        help_text="Each as example.com, *.example.com or example.com:8443. With none, nothing is fetched.",
    )
    search_url = serializers.CharField(max_length=2000, allow_null=True, help_text="Of a SearXNG.")
    search_key = serializers.RegexField(
        r"\A[ -~]*\Z",
        max_length=2000,
        allow_blank=True,
        write_only=True,
        help_text="A bearer token, or USER:PASSWORD. An empty one, or a new URL, removes the stored one.",
        error_messages={"invalid": "Use one line of ASCII."},
    )
    has_search_key = serializers.BooleanField(read_only=True)
    unlisted_results = serializers.BooleanField(help_text="Whether a search also shows pages on other domains.")


class SampleUrlSerializer(Fields):
    url = serializers.CharField(max_length=2000)


class SamplePageSerializer(SampleUrlSerializer):
    characters = serializers.IntegerField()
    preview = serializers.CharField()


class FetchTrialSerializer(TrialSerializer):
    found = SamplePageSerializer(allow_null=True)


class SampleQuerySerializer(Fields):
    query = serializers.CharField(max_length=400)


class SampleResultsSerializer(Fields):
    results = serializers.IntegerField()
    unlisted = serializers.IntegerField(help_text="Those left out for their domains.")
    failed_engines = serializers.ListField(child=serializers.CharField())


class SearchTrialSerializer(TrialSerializer):
    found = SampleResultsSerializer(allow_null=True)


class WebAccessDetail(TenantView):
    needs = "administer"

    @extend_schema(responses=WebAccessSerializer)
    def get(self, request: Request) -> Response:
        return Response(setting.describe_access(web_access()))

    @extend_schema(request=WebAccessSerializer, responses=WebAccessSerializer)
    def patch(self, request: Request) -> Response:
        body = parse(WebAccessSerializer, request.data, partial=True)
        given: dict[str, Any] = {name: "" if value is None else value for name, value in body.items()}
        return Response(setting.describe_access(setting.update_access(**given, actor=self.member)))


class FetchTest(TenantView):
    needs = "administer"

    @extend_schema(request=SampleUrlSerializer, responses=FetchTrialSerializer)
    def post(self, request: Request) -> Response:
        """Reads a page as an agent would, but for the tool rules."""
        url = parse(SampleUrlSerializer, request.data)["url"]
        return outcome_of(lambda: setting.try_fetch(url, actor=self.member))


class SearchTest(TenantView):
    needs = "administer"

    @extend_schema(request=SampleQuerySerializer, responses=SearchTrialSerializer)
    def post(self, request: Request) -> Response:
        query = parse(SampleQuerySerializer, request.data)["query"]
        return outcome_of(lambda: setting.try_search(query, actor=self.member))
