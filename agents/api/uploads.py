"""Routes whose body is a file."""

from collections.abc import Mapping
from typing import IO, Any

from drf_spectacular.types import OpenApiTypes
from rest_framework import parsers, serializers
from rest_framework.request import Request

from tenants.api.base import Fields

FILE = {"application/octet-stream": OpenApiTypes.BINARY}


class FileParser(parsers.BaseParser):
    """The body is the file, whatever type a browser or curl gives it."""

    media_type = "*/*"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, bytes]:
        return {"file": stream.read()}


class FileNameSerializer(Fields):
    name = serializers.CharField(max_length=200, help_text="The file's name.")

    def validate_name(self, name: str) -> str:
        return " ".join("".join(each if each.isprintable() else " " for each in name).split()) or "file"


def file_of(request: Request) -> bytes:
    return bytes(request.data.get("file", b""))
