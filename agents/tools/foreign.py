"""A tool that someone else defined. Its arguments are only data: none is a field, and none is a repository's path."""

from typing import Any, ClassVar

from agents.tools.base import Tool


class ForeignTool(Tool):
    """Its `vet` checks the arguments, which are exactly as given, nulls too."""

    input_schema: ClassVar[dict[str, Any]]

    arguments: dict[str, Any]
