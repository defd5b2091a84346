from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.models import Session
from agents.profiles.editing import delete_profile, save_profile
from agents.profiles.models import Profile
from tenants.access import find
from tenants.api.base import Fields, TenantView, parse


class ProfileSerializer(Fields):
    id = serializers.CharField(read_only=True)
    name = serializers.CharField(max_length=100)
    description = serializers.CharField(max_length=300, default="", allow_blank=True)
    instructions = serializers.CharField(max_length=16_000, default="", allow_blank=True)
    model_id = serializers.CharField(default=None, allow_null=True)
    route_id = serializers.CharField(default=None, allow_null=True, help_text="In place of a model.")
    tools = serializers.ListField(
        child=serializers.RegexField(r"\A[A-Za-z0-9_-]*\*?\Z", max_length=64),
        max_length=200,
        default=None,
        allow_null=True,
        help_text="The only ones that it may call. A name may end in `*`. Null is all.",
    )
    mode = serializers.ChoiceField(Session.Mode.choices, default=Session.Mode.BUILD)

    def to_representation(self, instance: Profile) -> dict[str, object]:
        return super().to_representation({**vars(instance), "model_id": instance.endpoint_id})


class ProfileView(TenantView):
    needs, needs_to_write = "work", "administer"
    ordering = "name"

    def save(self, profile: Profile, status: int = 200) -> Response:
        saved = save_profile(profile, parse(ProfileSerializer, self.request.data), actor=self.member)
        return Response(ProfileSerializer(saved).data, status)


class ProfileList(ProfileView):
    @extend_schema(responses=ProfileSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(Profile.objects.all(), ProfileSerializer)

    @extend_schema(request=ProfileSerializer, responses={201: ProfileSerializer})
    def post(self, request: Request) -> Response:
        """A session that is opened with its `profile_id` takes its instructions, model, tools and mode."""
        return self.save(Profile(), 201)


class ProfileDetail(ProfileView):
    @extend_schema(request=ProfileSerializer, responses=ProfileSerializer)
    def put(self, request: Request, id: str) -> Response:
        return self.save(find(Profile.objects.all(), id, "profile"))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        delete_profile(find(Profile.objects.all(), id, "profile"), actor=self.member)
        return Response(status=204)
