"""The tenant's skills, templates, and the slash commands that they make together with a repository's skills."""

import re
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import speak_in
from agents.skills import library
from agents.skills.models import NAME, LibrarySkill, Template
from agents.skills.shelf import SKILL_FILE, shelf_of
from agents.skills.slash import templates_of
from changes.api.browsing import BrowseView, RefQuerySerializer
from changes.git.mirror import Mirror
from changes.staging import open_workspace
from changes.workspace import Workspace
from tenants.access import find, require, rights_of
from tenants.api.base import Fields, ListPage, TenantView, parse
from tenants.models import Member
from tenants.problems import Invalid
from tenants.vault import tenant_redactor

LONGEST_FILE, MOST_FILES, LONGEST_TEMPLATE = 50_000, 50, 20_000
_PATH = re.compile(r"(?=.{1,200}$)[^/\\]+(?:/[^/\\]+)*")


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=LONGEST_FILE, trim_whitespace=False, **options)


class SkillSummarySerializer(Fields):
    id = serializers.CharField(read_only=True)
    name = serializers.CharField(read_only=True)
    description = serializers.CharField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class SkillSerializer(SkillSummarySerializer):
    content = _text(help_text="Its SKILL.md.")
    files = serializers.DictField(child=_text(allow_blank=True), default=dict, help_text="Its other files, by path.")

    def validate_files(self, files: dict[str, str]) -> dict[str, str]:
        if len(files) > MOST_FILES:
            raise Invalid("too_many_skill_files", f"A skill may have {MOST_FILES} other files.", limit=MOST_FILES)
        for path in files:
            if (
                not (path.isprintable() and _PATH.fullmatch(path))
                or {".", ".."} & {*path.split("/")}
                or path == SKILL_FILE
            ):
                raise Invalid("invalid_path", f"{path[:200]!r} must be a path from the skill's folder to another file.")
        return files


class TemplateSerializer(Fields):
    id = serializers.CharField(read_only=True)
    name = serializers.RegexField(
        f"^{NAME}$", error_messages={"invalid": "Use up to 64 letters, digits and hyphens, with no slash or space."}
    )
    description = serializers.CharField(max_length=200, default="", allow_blank=True)
    hint = serializers.CharField(max_length=100, default="", allow_blank=True, help_text="Such as `<file> [focus]`.")
    text = serializers.CharField(max_length=LONGEST_TEMPLATE, help_text="It may hold `$ARGUMENTS`, and `$1` to `$9`.")
    member_id = serializers.CharField(read_only=True, allow_null=True, help_text="Null if it is the tenant's.")
    created_at = serializers.DateTimeField(read_only=True)


class NewTemplateSerializer(TemplateSerializer):
    shared = serializers.BooleanField(default=False, help_text="Makes it the tenant's. For admins.")


class SlashCommandSerializer(Fields):
    name = serializers.CharField()
    kind = serializers.ChoiceField(["template", "skill"])
    description = serializers.CharField()
    hint = serializers.CharField()
    path = serializers.CharField(allow_null=True, help_text="Of a skill that is in the repository.")


class SkippedSkillSerializer(Fields):
    path = serializers.CharField()
    detail = serializers.CharField()


class SlashCommandsSerializer(ListPage):
    results = SlashCommandSerializer(many=True)
    skipped = SkippedSkillSerializer(many=True)


class SkillView(TenantView):
    needs = "use"
    needs_to_write = "administer"
    ordering = "name"

    def save(self, skill: LibrarySkill) -> dict[str, Any]:
        body = parse(SkillSerializer, self.request.data)
        return SkillSerializer(library.save_skill(skill, **body, actor=self.member)).data


class SkillList(SkillView):
    @extend_schema(responses=SkillSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(LibrarySkill.objects.defer("content", "files"), SkillSummarySerializer)

    @extend_schema(request=SkillSerializer, responses={201: SkillSerializer})
    def post(self, request: Request) -> Response:
        """Adds a skill to the library, for every member and repository."""
        return Response(self.save(LibrarySkill()), 201)


class SkillDetail(SkillView):
    @extend_schema(responses=SkillSerializer)
    def get(self, request: Request, id: str) -> Response:
        return Response(SkillSerializer(find(LibrarySkill.objects.all(), id, "skill")).data)

    @extend_schema(request=SkillSerializer, responses=SkillSerializer)
    def put(self, request: Request, id: str) -> Response:
        return Response(self.save(find(LibrarySkill.objects.all(), id, "skill")))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        library.remove_skill(find(LibrarySkill.objects.all(), id, "skill"), actor=self.member)
        return Response(status=204)


class TemplateList(TenantView):
    needs = "use"

    @extend_schema(responses=TemplateSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your own, and the tenant's."""
        return self.page(templates_of(self.member), TemplateSerializer)

    @extend_schema(request=NewTemplateSerializer, responses={201: TemplateSerializer})
    def post(self, request: Request) -> Response:
        body = parse(NewTemplateSerializer, request.data)
        require(self.member, "administer" if body["shared"] else "work")
        template = Template(member=None if body["shared"] else self.member)
        return Response(TemplateSerializer(library.save_template(template, body, actor=self.member)).data, 201)


class TemplateDetail(TenantView):
    needs = "work"

    def changeable(self, id: str) -> Template:
        template = find(templates_of(self.member), id, "template")
        if template.member_id is None:
            require(self.member, "administer")
        return template

    @extend_schema(request=TemplateSerializer, responses=TemplateSerializer)
    def put(self, request: Request, id: str) -> Response:
        saved = library.save_template(self.changeable(id), parse(TemplateSerializer, request.data), actor=self.member)
        return Response(TemplateSerializer(saved).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        library.remove_template(self.changeable(id), actor=self.member)
        return Response(status=204)


def _slash_commands(member: Member, workspace: Workspace) -> Response:
    """Of two with one name, only the one that would run."""
    shelf, mask, commands = shelf_of(workspace), tenant_redactor().for_model, dict[str, dict[str, Any]]()
    for template in templates_of(member).defer("text"):
        commands.setdefault(template.name, {**vars(template), "kind": "template", "path": None})
    for name, skill in shelf.skills.items():
        words = {"name": name, "description": mask(skill.heading.description), "hint": mask(skill.heading.hint)}
        commands.setdefault(name, {**words, "kind": "skill", "path": skill.read[0] if skill.folder else None})
    skipped = [{"path": path, "detail": detail} for path, detail in shelf.skipped.items()]
    return Response(SlashCommandsSerializer({"results": map(commands.get, sorted(commands)), "skipped": skipped}).data)


class RepositoryCommands(BrowseView):
    @extend_schema(parameters=[RefQuerySerializer], responses=SlashCommandsSerializer)
    def get(self, request: Request, id: str) -> Response:
        """The slash commands that a new session would have, and the skills that it would skip."""
        return _slash_commands(self.member, self.open(RefQuerySerializer)[0])


class SessionCommands(TenantView):
    needs = "use"

    @extend_schema(responses=SlashCommandsSerializer)
    def get(self, request: Request, id: str) -> Response:
        """The same for a session of your own, with its staged files."""
        session = speak_in(self.member, id)
        rights = rights_of(self.member, session.repository)
        return _slash_commands(self.member, open_workspace(Mirror(session.repository), session.change, rights))
