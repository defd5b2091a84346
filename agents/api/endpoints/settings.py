from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.endpoints.fields import ModelInputSerializer, ModelSerializer
from agents.endpoints.models import Endpoint
from agents.endpoints.saving import delete_endpoint, save_endpoint
from tenants.access import find
from tenants.api.base import TenantView, parse


class ModelView(TenantView):
    needs = "use"
    needs_to_write = "administer"

    def endpoint(self) -> Endpoint:
        return find(Endpoint.objects.all(), self.kwargs["id"], "model")

    def show(self, endpoint: Endpoint, status: int = 200) -> Response:
        return Response(ModelSerializer(endpoint, context={"member": self.member}).data, status)


class ModelList(ModelView):
    @extend_schema(responses=ModelSerializer(many=True))
    def get(self, request: Request) -> Response:
        Endpoint.load_credentials(page := self.paginate_queryset(Endpoint.objects.all()) or [])
        return self.get_paginated_response(ModelSerializer(page, many=True, context={"member": self.member}).data)

    @extend_schema(request=ModelInputSerializer, responses={201: ModelSerializer})
    def post(self, request: Request) -> Response:
        """Saves a model without calling it. The tenant's first is its default."""
        return self.show(save_endpoint(None, parse(ModelInputSerializer, request.data), actor=self.member), 201)


class ModelDetail(ModelView):
    @extend_schema(responses=ModelSerializer)
    def get(self, request: Request, id: str) -> Response:
        return self.show(self.endpoint())

    @extend_schema(request=ModelInputSerializer, responses=ModelSerializer)
    def patch(self, request: Request, id: str) -> Response:
        endpoint, fields = self.endpoint(), parse(ModelInputSerializer, request.data, partial=True)
        return self.show(save_endpoint(endpoint, fields, actor=self.member))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        delete_endpoint(self.endpoint(), actor=self.member)
        return Response(status=204)
