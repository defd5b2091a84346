"""The tenant's public keys. Any member may have them, since commits are checked against them."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from audit.verifier.commits import ssh_key
from audit.verifier.notes import Key
from tenants.api.base import Fields, TenantView
from tenants.api.downloads import PLAIN
from tenants.models import SigningKey
from tenants.proving import keys


class SigningKeySerializer(Fields):
    id = serializers.CharField()
    verifier = serializers.CharField(help_text="For `--key`.")
    ssh_key = serializers.SerializerMethodField(help_text="The same key, as git hosts and OpenSSH take it.")
    created_at = serializers.DateTimeField()
    retired_at = serializers.DateTimeField(allow_null=True)

    def get_ssh_key(self, key: SigningKey) -> str:
        return ssh_key(Key.parse(key.verifier))


class CurrentKey(TenantView):
    needs = "audit"

    @extend_schema(responses={(200, "text/plain"): str})
    def get(self, request: Request) -> HttpResponse:
        """The verifier key of the key that signs now."""
        return HttpResponse(f"{keys.signer().key}\n", content_type=PLAIN)


class KeyList(TenantView):
    needs = "use"
    ordering = "-created_at"

    @extend_schema(responses=SigningKeySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The key that signs now, and then the retired ones."""
        return self.page(SigningKey.objects.all(), SigningKeySerializer)


class AllowedSigners(TenantView):
    needs = "use"

    @extend_schema(responses={(200, "text/plain"): str})
    def get(self, request: Request) -> HttpResponse:
        """All of the keys, as the file that git's `gpg.ssh.allowedSignersFile` names."""
        rows = (f'{key.name} namespaces="git" {ssh_key(key)}\n' for key in keys.verifiers())
        return HttpResponse("".join(rows), content_type=PLAIN)


class RotateKey(TenantView):
    needs = "own"

    @extend_schema(request=None, responses={201: SigningKeySerializer})
    def post(self, request: Request) -> Response:
        """A new key signs from now on. The old one's private half is destroyed."""
        return Response(SigningKeySerializer(keys.rotate(actor=self.member)).data, 201)
