"""Tools that an operator adds, each in a Python file. That is their own code, and it runs in the server."""

import re
import runpy
from collections.abc import Container, Iterable
from inspect import isabstract

from django.core.exceptions import ImproperlyConfigured

from agents.tools.base import Tool


def tools_in(paths: Iterable[str], *, taken: Container[str]) -> dict[str, type[Tool]]:
    tools: dict[str, type[Tool]] = {}
    for path in paths:
        try:
            if not (found := _defined_in(path)):
                raise ValueError("it defines no subclass of Tool that has a `run`")
            for tool in found:
                if (name := tool.tool_name) in taken or name in tools or not re.fullmatch("[a-z][a-z0-9_]{0,63}", name):
                    raise ValueError(f"the name {name} is taken, or is not of small letters, digits and underscores")
                if tool.capability not in ("read", "write", "fetch", "act"):
                    raise ValueError(f"the capability of {name} must be read, write, fetch or act")
                tools[name] = tool
        except Exception as error:
            raise ImproperlyConfigured(f"COUNTERSIGN_TOOL_FILES: {path} cannot be used: {error}") from error
    return tools


def _defined_in(path: str) -> list[type[Tool]]:
    classes = (each for each in runpy.run_path(path, run_name=path).values() if isinstance(each, type))
    return [each for each in classes if issubclass(each, Tool) and each.__module__ == path and not isabstract(each)]
