"""A member's memories, and those that are offered or published to them."""

from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.fields import Prose
from agents.memory import keeping
from agents.memory.access import Reader, access_memory, candidates_for
from agents.memory.finding import rank
from agents.memory.models import Memory
from tenants.access import access_repository, require
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level
from tenants.vault import tenant_redactor

MOST_FOUND = 50
Status = Memory.Status


class MemorySerializer(Fields):
    id = serializers.CharField()
    member_id = serializers.CharField()
    member_name = serializers.CharField()
    repo_id = serializers.CharField(allow_null=True, help_text="Null if it is for every repository.")
    session_id = serializers.CharField(allow_null=True, help_text="Null if a person wrote it.")
    status = serializers.ChoiceField(Status.choices)
    text = serializers.CharField(allow_null=True, help_text="Null while you may not read all that it draws on.")
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()


class MemoryQuerySerializer(Fields):
    q = serializers.CharField(max_length=200, default="", allow_blank=True, help_text="Gives the best 50, in one page.")
    repo_id = serializers.CharField(max_length=64, default="", allow_blank=True)
    waiting = serializers.BooleanField(allow_null=True, default=None, help_text="Whether it is proposed or offered.")


class NewMemorySerializer(Fields):
    text = Prose()
    repo_id = serializers.CharField(max_length=64, allow_null=True, default=None)


class MemoryEditSerializer(Fields):
    text = Prose(help_text="Send the text that you read when you publish, in case it has changed since.")
    status = serializers.ChoiceField(
        [Status.PRIVATE.value, Status.OFFERED.value, Status.PUBLISHED.value], help_text="Any of them keeps a lesson."
    )


class MemoryView(TenantView):
    needs = "use"
    ordering = "-created_at"

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.member)

    def show(self, memories: list[Memory]) -> list[dict[str, Any]]:
        """Another member's is left out where one's own is withheld. A secret may have been stored since."""
        redactor = tenant_redactor()
        self.reader.prepare_for(memories)
        return [
            MemorySerializer(
                {
                    **vars(memory),
                    "member_name": memory.member.username,
                    "repo_id": memory.repository_id,
                    "session_id": memory.session_id or None,
                    "text": redactor.known(memory.text) if readable else None,
                }
            ).data
            for memory in memories
            if (readable := self.reader.may_read(memory)) or self.reader.owns(memory)
        ]


class MemoryList(MemoryView):
    @extend_schema(parameters=[MemoryQuerySerializer], responses=MemorySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Newest first. A page may be short, even if there is a next."""
        query, rows = parse(MemoryQuerySerializer, request.query_params), candidates_for(self.member)
        if query["repo_id"]:
            rows = rows.filter(repository=query["repo_id"])
        if query["waiting"] is not None:
            rows = (rows.filter if query["waiting"] else rows.exclude)(status__in=(Status.PROPOSED, Status.OFFERED))
        if not query["q"]:
            return self.get_paginated_response(self.show(list(self.paginate_queryset(rows) or ())))
        self.reader.prepare_for(rows := rows.order_by(self.ordering))
        readable = list(filter(self.reader.may_read, rows))  # or a match would tell its words
        return Response({"results": self.show(rank(readable, query["q"], MOST_FOUND)), "next": None})

    @extend_schema(request=NewMemorySerializer, responses={201: MemorySerializer})
    def post(self, request: Request) -> Response:
        """Writes a private memory, for one repository or for all."""
        require(self.member, "work")
        body = parse(NewMemorySerializer, request.data)
        repo = access_repository(self.member, body["repo_id"], Level.PROPOSE).repository if body["repo_id"] else None
        return Response(self.show([keeping.write_memory(body["text"], repo, actor=self.member)])[0], 201)


class MemoryDetail(MemoryView):
    @extend_schema(responses=MemorySerializer)
    def get(self, request: Request, id: str) -> Response:
        return Response(self.show([access_memory(self.reader, id)])[0])

    @extend_schema(request=MemoryEditSerializer, responses={200: MemorySerializer, 204: None})
    def patch(self, request: Request, id: str) -> Response:
        """Edits, keeps, offers, publishes or unpublishes it. 204 if it is then private to another member."""
        require(self.member, "work")
        changes = parse(MemoryEditSerializer, request.data, partial=True)
        shown = self.show([keeping.change_memory(id, **changes, reader=self.reader)])
        return Response(shown[0]) if shown else Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Deletes one of your own, or drops a lesson."""
        require(self.member, "work")
        keeping.forget(access_memory(self.reader, id), actor=self.member)
        return Response(status=204)
