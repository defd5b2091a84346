"""Prints docs/reference.md: the events and the tools, as the code defines them."""

import os
import sys
from collections.abc import Iterator
from inspect import cleandoc

import django
from pydantic import BaseModel


def _row(name: str, model: type[BaseModel]) -> str:
    fields = (f"`{field}`" + "?" * (not info.is_required()) for field, info in model.model_fields.items())
    return f"| `{name}` | {', '.join(fields)} | {' '.join(cleandoc(model.__doc__ or '').split())} |"


def _lines() -> Iterator[str]:
    from agents.event_types import EVENT_TYPES
    from agents.tools.catalog import TOOLS

    yield "# Events and tools\n\n`make schema` writes this page from the code. A `?` marks what is optional.\n"
    yield "## Events, version 1\n\n| Type | `data` | Meaning |\n|---|---|---|"
    yield from (_row(event.type, event) for event in EVENT_TYPES)
    yield "\n## Tools\n\n| Tool | Arguments | What the model is told |\n|---|---|---|"
    yield from (_row(name, tool) for name, tool in TOOLS.items())


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "countersign.settings")
    django.setup()
    sys.stdout.writelines(f"{line}\n" for line in _lines())
