"""Checkpoints, and the proofs that lead to them."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from audit import tree
from audit.verifier.notes import encode
from tenants.api.base import Fields, TenantView, parse
from tenants.api.downloads import PLAIN
from tenants.problems import Conflict, Invalid
from tenants.proving.checkpoints import checkpoint


class ProofQuerySerializer(Fields):
    size = serializers.IntegerField(min_value=1, required=False, help_text="Of the tree. By default, all records.")


class InclusionQuerySerializer(ProofQuerySerializer):
    seq = serializers.IntegerField(min_value=1, help_text="The record. Its leaf's index is one less.")


class ConsistencyQuerySerializer(ProofQuerySerializer):
    old_size = serializers.IntegerField(min_value=1)


class ProofSerializer(Fields):
    size = serializers.IntegerField()
    proof = serializers.ListField(child=serializers.CharField(), help_text="RFC 6962's hashes, in base64.")
    checkpoint = serializers.CharField(allow_null=True, help_text="Of that size, if it is the latest.")


class LatestCheckpoint(TenantView):
    needs = "audit"

    @extend_schema(responses={(200, "text/plain"): str})
    def get(self, request: Request) -> HttpResponse:
        """A signed note over every record so far."""
        return HttpResponse(checkpoint().note, content_type=PLAIN)


class ProofView(TenantView):
    needs = "audit"

    def tree_over(self, name: str, fields: type[Fields]) -> tuple[int, dict[str, Any]]:
        """The number that the query gives as `name`, and the tree that it asks for."""
        query = parse(fields, self.request.query_params.dict())
        number, size = query[name], query.get("size", 0)
        if size and number > size:
            raise Invalid("outside_tree", f"{name} is {number}, which is more than the size, {size}.")
        signed = tree.checkpoints_of(self.member.tenant_id).first() if size else None
        if signed is None or signed.size < size:
            signed = checkpoint()
        if (wanted := size or number) > signed.size:
            raise Conflict("beyond_log", f"The log has {signed.size} records, and not {wanted}.", size=signed.size)
        return number, {"size": size or signed.size, "checkpoint": signed.note if size in (0, signed.size) else None}


class Inclusion(ProofView):
    @extend_schema(parameters=[InclusionQuerySerializer], responses=ProofSerializer)
    def get(self, request: Request) -> Response:
        """That a record is in the tree."""
        seq, answer = self.tree_over("seq", InclusionQuerySerializer)
        (proof,) = tree.prove_inclusion(self.member.tenant_id, [seq], answer["size"])
        return Response({**answer, "proof": list(map(encode, proof))})


class Consistency(ProofView):
    @extend_schema(parameters=[ConsistencyQuerySerializer], responses=ProofSerializer)
    def get(self, request: Request) -> Response:
        """That the tree begins with an older one."""
        old_size, answer = self.tree_over("old_size", ConsistencyQuerySerializer)
        proof = tree.prove_consistency(self.member.tenant_id, old_size, answer["size"])
        return Response({**answer, "proof": list(map(encode, proof))})
