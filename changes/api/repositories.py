import re
from collections.abc import Sequence
from typing import Any, cast

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from changes import repositories
from changes.api.ties import access_host
from changes.git.mirror import check_branch_name
from changes.hosts import ties
from tenants.access import access_repository, require, usable_repositories
from tenants.access_in_bulk import levels_of
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level, Repository
from tenants.problems import Invalid
from tenants.site import site_of

MOST_COMMANDS = 50
MOST_PROTECTED = 100
_COMMAND_NAME = re.compile(r"[\w][\w.:-]{0,49}")


class CommandsField(serializers.DictField):
    def __init__(self, **options: Any) -> None:
        argument = serializers.CharField(max_length=4000, allow_blank=True, trim_whitespace=False)
        arguments = serializers.ListField(
            child=argument,
            min_length=1,
            max_length=100,
            error_messages={"not_a_list": 'A command is a list of arguments, like ["npm", "test"].'},
        )
        super().__init__(child=arguments, **options)

    def to_internal_value(self, data: Any) -> Any:
        commands = super().to_internal_value(data)
        if len(commands) > MOST_COMMANDS or not all(map(_COMMAND_NAME.fullmatch, commands)):
            raise serializers.ValidationError(
                f"There may be {MOST_COMMANDS} commands, each named by up to 50 letters, digits and . : - _ signs.",
                "invalid_commands",
            )
        return commands


class BranchPatternField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        pattern = super().to_internal_value(data)
        try:
            check_branch_name(pattern.replace("*", "x"))
        except Invalid:
            raise serializers.ValidationError(
                f"{pattern!r} could match no branch. Give a name like main, or a pattern like release/*.",
                "invalid_protected_branch",
            ) from None
        return pattern


class RepositorySerializer(Fields):
    id = serializers.CharField()
    name = serializers.CharField()
    url = serializers.CharField()
    status = serializers.ChoiceField(Repository.Status.choices)
    message = serializers.CharField(help_text="Why the sync failed, or something to know about it.")
    default_branch = serializers.CharField()
    commands = CommandsField()
    staging_commands = serializers.ListField(child=serializers.CharField())
    required_checks = serializers.ListField(child=serializers.CharField())
    require_second_person = serializers.BooleanField()
    protected_branches = serializers.ListField(child=serializers.CharField())
    credential = serializers.ChoiceField(Repository.Credential.choices)
    level = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField()

    @extend_schema_field(serializers.ChoiceField(Level.choices))
    def get_level(self, repository: Repository) -> str | None:
        return cast(str | None, self.context["levels"][repository.id])


class RepositorySettingsSerializer(Fields):
    name = serializers.CharField(max_length=100)
    commands = CommandsField(required=False)
    staging_commands = serializers.ListField(
        child=serializers.CharField(max_length=50),
        max_length=MOST_COMMANDS,
        required=False,
        help_text="Names of commands whose changes to the files are staged when an agent runs them.",
    )
    required_checks = serializers.ListField(
        child=serializers.CharField(max_length=50),
        max_length=MOST_COMMANDS,
        required=False,
        help_text="Names of commands that must have passed on the content that is committed.",
    )
    require_second_person = serializers.BooleanField(
        required=False, help_text="Whoever asked for a change may not commit it."
    )
    protected_branches = serializers.ListField(
        child=BranchPatternField(max_length=255),
        max_length=MOST_PROTECTED,
        required=False,
        help_text="Branches that take no commit: names, in which `*` stands for anything.",
    )
    token = serializers.CharField(
        max_length=4000, required=False, allow_blank=True, help_text="For HTTPS: TOKEN, or USER:TOKEN."
    )
    ssh_key = serializers.CharField(max_length=20000, required=False, allow_blank=True)


class NewRepositorySerializer(RepositorySettingsSerializer):
    url = serializers.CharField(max_length=2000, help_text="A git URL, or a path under the operator's roots.")
    git_host_id = serializers.CharField(
        max_length=24,
        default=None,
        allow_null=True,
        help_text="The git host that it is on. It lends its token, and gets a webhook.",
    )


class RepositoryView(TenantView):
    needs = "use"

    def shown(self, repositories: Sequence[Repository]) -> Any:
        levels = {id: level for (_, id), level in levels_of([(self.member, each.id) for each in repositories]).items()}
        return RepositorySerializer(repositories, many=True, context={"levels": levels}).data

    def answer(self, repository: Repository, status: int = 200) -> Response:
        return Response(self.shown([repository])[0], status)


class RepositoryList(RepositoryView):
    needs_to_write = "administer"

    @extend_schema(responses=RepositorySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The repositories on which you hold a level."""
        return self.get_paginated_response(self.shown(self.paginate_queryset(usable_repositories(self.member)) or ()))

    @extend_schema(request=NewRepositorySerializer, responses={201: RepositorySerializer})
    def post(self, request: Request) -> Response:
        """Connects a repository and starts its first sync. It begins with deny rules for secrets."""
        body = parse(NewRepositorySerializer, request.data)
        url, host_id = body.pop("url"), body.pop("git_host_id")
        if host_id:
            repository = ties.connect_from(access_host(host_id), url, body, site_of(request), actor=self.member)
        else:
            repository = repositories.connect_repository(url, body, actor=self.member)
        return self.answer(repository, 201)


class RepositoryDetail(RepositoryView):
    @extend_schema(responses=RepositorySerializer)
    def get(self, request: Request, id: str) -> Response:
        return self.answer(access_repository(self.member, id, Level.READ).repository)

    @extend_schema(request=RepositorySettingsSerializer, responses=RepositorySerializer)
    def patch(self, request: Request, id: str) -> Response:
        repository = access_repository(self.member, id, Level.ADMIN).repository
        body = parse(RepositorySettingsSerializer, request.data, partial=True)
        repositories.update_repository(repository, body, actor=self.member)
        return self.answer(repository)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Disconnects it, with its sessions and staged changes. The origin and the audit record stay."""
        repository = access_repository(self.member, id, Level.ADMIN).repository
        require(self.member, "administer")
        ties.disconnect(repository, actor=self.member)
        return Response(status=204)


class RepositorySync(RepositoryView):
    @extend_schema(request=None, responses={202: RepositorySerializer})
    def post(self, request: Request, id: str) -> Response:
        """Fetches again, in the background."""
        repository = access_repository(self.member, id, Level.PROPOSE).repository
        repositories.start_sync(repository)
        return self.answer(repository, 202)
