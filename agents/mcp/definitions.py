"""A tool as a server defines it, and the name and schema under which any vendor's model can be shown it."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

PREFIX = "mcp__"
LONGEST_NAME = 64
_UNFIT = re.compile(r"[^A-Za-z0-9_-]")
_REFUSED_AT_THE_TOP = ("$schema", "anyOf", "oneOf", "allOf", "not", "enum")
Schema = dict[str, Any]


@dataclass(frozen=True)
class Definition:
    name: str
    description: str
    schema: Schema

    @cached_property
    def digest(self) -> str:
        """Of all that a model is shown."""
        return _hash(json.dumps([self.name, self.description, self.schema], sort_keys=True))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def name_for(server: str, tool: str) -> str:
    """No built-in has the prefix, and no server's name has an underscore, so no other's tool can have this name."""
    name = f"{PREFIX}{server}__{tool}"
    if len(name) <= LONGEST_NAME and not _UNFIT.search(name):
        return name
    return f"{_UNFIT.sub('_', name)[: LONGEST_NAME - 9]}_{_hash(tool)[:8]}"


def rewritten(value: Any, edit: Callable[[Schema], Schema]) -> Any:
    """With `edit` applied to each object in it."""
    if isinstance(value, dict):
        return edit({key: rewritten(each, edit) for key, each in value.items()})
    return [rewritten(each, edit) for each in value] if isinstance(value, list) else value


def portable(schema: Schema) -> Schema:
    """A vendor refuses a whole request over one schema. What is left out here is still checked at the call."""

    def mend(part: Schema) -> Schema:
        if isinstance(choices := part.get("anyOf"), list):
            part["anyOf"] = [{} if each is True else each for each in choices if each is not False]
        return {**part, "items": {}} if part.get("type") == "array" and "items" not in part else part

    shown = {key: value for key, value in rewritten(schema, mend).items() if key not in _REFUSED_AT_THE_TOP}
    given = shown.get("properties", {}).items()
    return {**shown, "properties": {name: {} if each is True else each for name, each in given if each is not False}}
