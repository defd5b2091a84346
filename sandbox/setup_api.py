from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from sandbox import builds, setups
from sandbox.limits import LIMITS
from sandbox.models import Build
from sandbox.proxy import check_entry
from tenants.access import Rights, access_repository
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level
from tenants.paths import check_pattern
from tenants.problems import Invalid

ENDINGS = ("exited", *LIMITS, "cancelled", "interrupted")
MOST_LISTED = 50


class SetupSerializer(Fields):
    command = serializers.ListField(
        child=serializers.CharField(max_length=4000, allow_blank=True, trim_whitespace=False),
        min_length=1,
        max_length=100,
        error_messages={"not_a_list": 'A command is a list of arguments, like ["npm", "ci"].'},
    )
    lock_files = serializers.ListField(
        child=serializers.CharField(max_length=500),
        max_length=MOST_LISTED,
        default=list,
        help_text="Patterns, as in path rules. The setup sees only these files, and runs again when they change.",
    )
    hosts = serializers.ListField(
        child=serializers.CharField(max_length=260),
        max_length=MOST_LISTED,
        default=list,
        help_text="All that it may reach: `example.com` on ports 80 and 443, `example.com:8443`, `*.example.com`.",
    )
    committed_only = serializers.BooleanField(
        default=True, help_text="Staged edits to the lock files are not given to the setup."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        for name, check in (("lock_files", check_pattern), ("hosts", check_entry)):
            try:
                attrs[name] = list(dict.fromkeys(map(check, attrs[name])))
            except Invalid as problem:
                raise serializers.ValidationError({name: problem.detail}, problem.code) from None
        return attrs


class BuildSerializer(Fields):
    id = serializers.CharField()
    status = serializers.ChoiceField(Build.Status.choices)
    ending = serializers.ChoiceField(ENDINGS, allow_null=True)
    exit_code = serializers.IntegerField(allow_null=True)
    lock_files = serializers.ListField(child=serializers.CharField())
    reached = serializers.ListField(child=serializers.CharField(), help_text="The hosts that it connected to.")
    refused = serializers.ListField(child=serializers.CharField(), help_text="Those that the proxy refused.")
    output = serializers.CharField(help_text="So far, while it runs.")
    output_withheld = serializers.BooleanField(help_text="It was given a file that you may not read.")
    member_name = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)


def _show(build: Build, rights: Rights) -> Any:
    withheld = not all(map(rights.policy.can_read, build.lock_files))
    return BuildSerializer(
        {
            **vars(build),
            **({"output": "", "lock_files": [], "reached": [], "refused": []} if withheld else {}),
            "output_withheld": withheld,
            "ending": build.ending or None,
            "member_name": build.member and build.member.username,
        }
    ).data


class SetupDetail(TenantView):
    needs = "use"

    @extend_schema(responses=SetupSerializer)
    def get(self, request: Request, id: str) -> Response:
        """The command that installs the repository's dependencies."""
        repository = access_repository(self.member, id, Level.ADMIN).repository
        return Response(SetupSerializer(setups.setup_of(repository)).data)

    @extend_schema(request=SetupSerializer, responses=SetupSerializer)
    def put(self, request: Request, id: str) -> Response:
        """It runs before the next command or check, and its result is cached by the lock files' content."""
        repository = access_repository(self.member, id, Level.ADMIN).repository
        setup = setups.save_setup(repository, parse(SetupSerializer, request.data), actor=self.member)
        return Response(SetupSerializer(setup).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        setups.remove_setup(access_repository(self.member, id, Level.ADMIN).repository, actor=self.member)
        return Response(status=204)


class BuildList(TenantView):
    needs = "use"
    ordering = "-created_at"

    @extend_schema(responses=BuildSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """The last 20 times that the setup ran, newest first."""
        rights = access_repository(self.member, id, Level.ADMIN)
        builds.close_abandoned(id)
        page = self.paginate_queryset(Build.objects.filter(repository=id).select_related("member")) or ()
        return self.get_paginated_response([_show(build, rights) for build in page])

    @extend_schema(request=None, responses={202: BuildSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Drops the cached environments, and runs the setup on the default branch."""
        rights = access_repository(self.member, id, Level.ADMIN)
        return Response(_show(setups.start_build(rights.repository, actor=self.member), rights), 202)


urlpatterns = [
    path("repos/<slug:id>/setup", SetupDetail.as_view()),
    path("repos/<slug:id>/setup/builds", BuildList.as_view()),
]
