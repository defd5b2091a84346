"""A tenant's git hosts, which only its admins see or change, and the route that the hosts themselves call."""

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.trials import TrialSerializer, outcome_of
from agents.api.triggers.arrivals import ArrivalSerializer, DeliveryAnswerSerializer
from agents.triggers import arrivals
from agents.triggers.hosts import receiving
from changes.hosts import setting
from changes.hosts.models import GitHost, Tie
from tenants.access import find
from tenants.api.base import Fields, OpenView, TenantView, parse

MOST_LISTED = 100


class GitHostSettingsSerializer(Fields):
    name = serializers.CharField(max_length=100)
    label = serializers.CharField(  # type: ignore[assignment]
        max_length=50, default="countersign", help_text="Put on an issue or a pull request, it starts a run."
    )
    token = serializers.RegexField(
        r"\A[!-9;-~]+\Z",
        max_length=4000,
        write_only=True,
        help_text="Of an account that is the bot's alone. Repositories that have the old one get the new one.",
        error_messages={"invalid": "Paste the token alone, without spaces or a user name."},
    )


class GitHostSerializer(GitHostSettingsSerializer):
    id = serializers.CharField(read_only=True)
    kind = serializers.ChoiceField(GitHost.Kind.choices, help_text="Forgejo is `gitea`.")
    url = serializers.CharField(max_length=400, help_text="Where people open it, like https://github.com.")
    account_name = serializers.CharField(read_only=True, help_text="The token's account, which people mention.")
    token_refused_at = serializers.DateTimeField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)


class HostedRepositorySerializer(Fields):
    path = serializers.CharField()
    url = serializers.CharField(help_text="To connect it with.")
    repo_id = serializers.CharField(allow_null=True, help_text="If it is connected.")


class HostedRepositoriesSerializer(Fields):
    repos = HostedRepositorySerializer(many=True)
    more = serializers.BooleanField(help_text="So narrow them with `q`.")


class HostedRepositoriesTrialSerializer(TrialSerializer):
    found = HostedRepositoriesSerializer(allow_null=True)


class HostedRepositoriesQuerySerializer(Fields):
    q = serializers.CharField(max_length=200, default="", allow_blank=True, help_text="A part of the path.")


class GitHostView(TenantView):
    needs = "administer"

    def host(self) -> GitHost:
        return find(GitHost.objects.select_related("secret"), self.kwargs["id"], "git host")


class GitHostList(GitHostView):
    @extend_schema(responses=GitHostSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(GitHost.objects.all(), GitHostSerializer)

    @extend_schema(request=GitHostSerializer, responses={201: GitHostSerializer})
    def post(self, request: Request) -> Response:
        """Asks the host whose the token is, and saves nothing if it will not say."""
        host = setting.add_host(**parse(GitHostSerializer, request.data), actor=self.member)
        return Response(GitHostSerializer(host).data, 201)


class GitHostDetail(GitHostView):
    @extend_schema(request=GitHostSettingsSerializer, responses=GitHostSerializer)
    def patch(self, request: Request, id: str) -> Response:
        host, body = self.host(), parse(GitHostSettingsSerializer, request.data, partial=True)
        return Response(GitHostSerializer(setting.update_host(host, body, actor=self.member)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Its linked accounts and webhooks go too. Its repositories stay, with their credentials."""
        receiving.remove_host(self.host(), actor=self.member)
        return Response(status=204)


class HostedRepositories(GitHostView):
    @extend_schema(parameters=[HostedRepositoriesQuerySerializer], responses=HostedRepositoriesTrialSerializer)
    def get(self, request: Request, id: str) -> Response:
        """Up to 100 of those that the token may push to."""
        host, words = self.host(), parse(HostedRepositoriesQuerySerializer, request.query_params)["q"]

        def listing() -> dict[str, object]:
            found = setting.find_repositories(host, words, MOST_LISTED + 1)
            tied = dict(Tie.objects.filter(host=host).values_list("remote_id", "repository"))
            rows = [{"path": e.path, "url": f"{host.url}/{e.path}.git", "repo_id": tied.get(e.id)} for e in found]
            return {"repos": rows[:MOST_LISTED], "more": len(rows) > MOST_LISTED}

        return outcome_of(listing)


class Deliveries(GitHostView):
    ordering = "-created_at"

    @extend_schema(responses=ArrivalSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """What became of each delivery of the last 30 days, newest first."""
        return self.page(arrivals.log_of(self.host().id), ArrivalSerializer)


class Webhook(OpenView):
    throttle_classes = ()

    @extend_schema(
        request=OpenApiTypes.OBJECT, responses={200: DeliveryAnswerSerializer, 202: DeliveryAnswerSerializer}
    )
    def post(self, request: Request, id: str, repo_id: str) -> Response:
        """For the host to call, signed in its own way. A repeat gets 200, since a host may disable a failing hook."""
        new = receiving.accept(id, repo_id, request.headers, request.body)
        return Response({"repeat": not new}, 202 if new else 200)
