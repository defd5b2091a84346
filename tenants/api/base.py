"""What every tenant's route is built on."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeVar, cast

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils import translation
from rest_framework import generics, serializers
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tenants.access import Permission
from tenants.api.errors import PROBLEM_JSON
from tenants.authentication import CookieAuthentication
from tenants.idempotency import Answer, once
from tenants.models import Member
from tenants.outages import refuse_during_outage
from tenants.scoping import tenant_scope
from tenants.site import site_of

_Row = TypeVar("_Row", bound=Model)
Fields = serializers.Serializer[Any]


class OptionalText(serializers.CharField):
    """Null in the API, and empty in its column."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: str) -> Any:
        return value or None


class FailureSerializer(Fields):
    code = serializers.CharField()
    detail = serializers.CharField()


class ListPage(Fields):
    # For a list that no paginator writes. A subclass adds `results`.
    next = serializers.URLField(allow_null=True)


def parse(fields: type[Fields], data: Any, *, partial: bool = False) -> dict[str, Any]:
    serializer = fields(data=data, partial=partial)
    serializer.is_valid(raise_exception=True)
    return cast(dict[str, Any], serializer.validated_data)


def public_url(request: Request, path: str) -> str:
    return site_of(request) + path


class SpeakingView(APIView):
    """Django and DRF word their refusals in the language of `Accept-Language`."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with translation.override(translation.get_language_from_request(request)):
            return super().dispatch(request, *args, **kwargs)


class OpenView(SpeakingView):
    """For callers who are not logged in."""

    authentication_classes = ()
    permission_classes = ()

    def browser(self) -> HttpRequest:
        """The request, once it is known to come from one of our own pages."""
        CookieAuthentication().enforce_csrf(self.request)
        return self.request._request


class TenantView(SpeakingView, generics.GenericAPIView[Any]):
    """Runs its handler inside the caller's tenant, so no query can reach another tenant's rows."""

    needs: Permission
    ordering = "created_at"
    filter_backends = ()

    @property
    def member(self) -> Member:
        return cast(Member, self.request.auth)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._scopes:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        refuse_during_outage()
        keyed = request.method == "POST" and "Idempotency-Key" in request.headers and hasattr(self, "post")
        body = request.body if keyed else b""  # before the CSRF check parses it
        super().initial(request, *args, **kwargs)
        self._scopes.enter_context(tenant_scope(self.member.tenant_id))
        if keyed:
            asked = b"%s\n%s" % (request.get_full_path().encode(), body)
            vars(self)["post"] = partial(self._once, cast(Any, self).post, asked)

    def _once(self, post: Callable[..., Response], asked: bytes, request: Request, **ids: str) -> HttpResponseBase:
        """A POST answers with JSON, so that is all that a repeat needs."""
        first: list[HttpResponseBase] = []

        def act() -> Answer:
            try:
                first.append(response := post(request, **ids))
            except Exception as error:
                first.append(response := self.handle_exception(error))
            body = JSONRenderer().render(response.data) if isinstance(response, Response) else response.content
            return Answer(response.status_code, json.loads(body or "null"))

        answer = once(self.member, request.headers["Idempotency-Key"], asked, act)
        if first:
            return first[0]
        media_type = PROBLEM_JSON if answer.status >= 400 else None
        return Response(answer.data, answer.status, headers={"Idempotent-Replayed": "true"}, content_type=media_type)

    def page(self, rows: QuerySet[_Row], fields: type[serializers.BaseSerializer[Any]]) -> Response:
        page = self.paginate_queryset(rows)
        return self.get_paginated_response(fields(page, many=True, context={"member": self.member}).data)
