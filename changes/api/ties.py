"""A repository's tie to its git host."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from changes.hosts import ties
from changes.hosts.clients import CLIENTS
from changes.hosts.models import GitHost
from tenants.access import access_repository, find
from tenants.api.base import FailureSerializer, Fields, TenantView, parse, public_url
from tenants.models import Level
from tenants.problems import Conflict
from tenants.site import site_of


class HostWebhookSerializer(Fields):
    url = serializers.CharField()
    events = serializers.ListField(child=serializers.CharField(), help_text="As the host's settings name them.")
    registered = serializers.BooleanField(help_text="From here. If not, a person adds it on the host.")
    problem = FailureSerializer(allow_null=True, help_text="Why it was not.")
    working = serializers.BooleanField(help_text="A delivery has been signed with the present secret.")
    wrongly_signed_at = serializers.DateTimeField(allow_null=True, help_text="Of the last such delivery.")
    secret = serializers.CharField(allow_null=True, help_text="Only when it has just been made, and must be pasted.")


class TieSerializer(Fields):
    git_host_id = serializers.CharField()
    kind = serializers.ChoiceField(GitHost.Kind.choices)
    name = serializers.CharField()
    account_name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    path = serializers.CharField()
    url = serializers.CharField()
    fix_pipelines = serializers.BooleanField()
    webhook = HostWebhookSerializer()


class RepositoryHostSerializer(Fields):
    git_host = TieSerializer(allow_null=True)


class TieInputSerializer(Fields):
    git_host_id = serializers.CharField(max_length=24, allow_null=True)
    fix_pipelines = serializers.BooleanField(default=False, help_text="A failed pipeline starts a fix.")


def access_host(id: str) -> GitHost:
    return find(GitHost.objects.select_related("secret"), id, "git host")


class TieView(TenantView):
    needs = "use"
    needs_to_write = "administer"

    def answer(self, repository_id: str, secret: str | None = None) -> Response:
        if (tie := ties.tie_of(repository_id)) is None:
            return Response({"git_host": None})
        webhook = {
            "url": public_url(self.request, ties.hook_path(tie)),
            "events": CLIENTS[tie.host.kind].events,
            "registered": tie.hook_id is not None,
            "problem": tie.hook_problem,
            "working": tie.heard,
            "wrongly_signed_at": tie.forged_at,
            "secret": secret,
        }
        host = {name: getattr(tie.host, name) for name in ("kind", "name", "account_name", "label")}
        own = {"git_host_id": tie.host_id, "path": tie.path, "url": tie.web_url, "fix_pipelines": tie.fix_pipelines}
        return Response(RepositoryHostSerializer({"git_host": {**host, **own, "webhook": webhook}}).data)


class RepositoryHost(TieView):
    @extend_schema(responses=RepositoryHostSerializer)
    def get(self, request: Request, id: str) -> Response:
        return self.answer(access_repository(self.member, id, Level.ADMIN).repository.id)

    @extend_schema(request=TieInputSerializer, responses=RepositoryHostSerializer)
    def put(self, request: Request, id: str) -> Response:
        """A new tie registers a webhook, and lends the host's token if the repository has no credential."""
        repository = access_repository(self.member, id, Level.ADMIN).repository
        body = parse(TieInputSerializer, request.data)
        host = access_host(body["git_host_id"]) if body["git_host_id"] else None
        ties.set_host(repository, host, body["fix_pipelines"], site_of(request), actor=self.member)
        return self.answer(repository.id)


class RepositoryWebhook(TieView):
    @extend_schema(request=None, responses=RepositoryHostSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Registers the webhook again with a new secret. If the host will not have it, the secret is shown, once."""
        if (tie := ties.tie_of(access_repository(self.member, id, Level.ADMIN).repository.id)) is None:
            raise Conflict("no_git_host", ties.NO_HOST)
        return self.answer(tie.repository_id, ties.renew_hook(tie, site_of(request), actor=self.member))
