"""Tool calls that a model wrote as text, because its server did not parse them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from agents.providers.base import ToolSpec
from agents.providers.stream import OpenCall
from tenants.strict_json import read_json

# Whatever opens first takes all up to its close or the text's end, so no character is looked at twice.
_PIECES = re.compile(
    r"(?P<fence>`{3,9}|~{3,9}).*?(?:(?P=fence)|\Z)|`[^`\n]*`?|^[ ]{0,3}>[^\n]*"  # quoted
    r"|(?:<tool_call>\s*)?<function=(?P<name>[\w-]+)>(?P<body>.*?)(?:(?P<closed></function>)(?:\s*</tool_call>)?|\Z)"
    r"|<tool_call>(?=\s*\{)(?P<json>.*?)(?:</tool_call>|\Z)"
    # GLM, Claude and DeepSeek, Kimi, Mistral. These are noticed, but not parsed.
    r'|(?:<tool_call>\s*|invoke name="|<\|tool_call_begin\|>\s*functions\.|\[TOOL_CALLS\]\s*)(?P<other>[\w-]+)',
    re.DOTALL | re.MULTILINE,
)
_PARAMETER = re.compile(r"<parameter=([\w-]+)>\n?(.*?)(?:\n?(</parameter>)|\Z)", re.DOTALL)
_NAME = re.compile(r'"name"\s*:\s*"([\w-]+)"')


def find(text: str, tools: Sequence[ToolSpec]) -> tuple[list[OpenCall], str]:
    """The calls to these tools, and the text without them. A call that cannot be read has no arguments."""
    specs, found = {tool.name: tool for tool in tools}, list[OpenCall]()
    if text.lstrip().startswith("{") and (bare := _from_json(text)).name in specs and bare.arguments:
        return [bare], ""

    def take(piece: re.Match[str]) -> str:
        call = _from_json(piece["json"]) if piece["json"] else OpenCall(name=piece["name"] or piece["other"] or "")
        if call.name not in specs:
            return piece[0]
        parameters = _PARAMETER.findall(piece["body"] or "")
        if piece["closed"] and all(closed for _, _, closed in parameters) and (parameters or not piece["body"].strip()):
            schemas = specs[call.name].parameters.get("properties", {})
            call.add(json.dumps({name: _typed(value, schemas.get(name, {})) for name, value, _ in parameters}))
        found.append(call)
        return ""

    return found, _PIECES.sub(take, text).strip() if specs else text


def _from_json(text: str) -> OpenCall:
    with suppress(ValueError, TypeError, KeyError):
        value = read_json(text)
        arguments = value["arguments"] if "arguments" in value else value["parameters"]
        if "description" not in value:  # or it is a tool's definition
            return OpenCall(
                "", str(value["name"]), [arguments if isinstance(arguments, str) else json.dumps(arguments)]
            )
    return OpenCall(name=named[1] if (named := _NAME.search(text)) else "")


def _typed(value: str, schema: dict[str, Any]) -> Any:
    if all(each.get("type") != "string" for each in schema.get("anyOf", [schema])):
        with suppress(ValueError):
            return read_json(value.lower() if value in ("True", "False") else value)
    return value
