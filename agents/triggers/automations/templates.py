"""Fills a prompt with fields of a webhook's payload. Nothing is evaluated, and every value is marked as untrusted."""

import json
import re
from typing import Any

from agents.tools.outside import untrusted
from audit.redaction import Redactor
from tenants.problems import Invalid
from tenants.strict_json import read_json

MOST_PLACEHOLDERS = 20
MOST_TOKENS = 15_000  # of all the values together
# Other text in double braces is left alone, since a prompt may well quote a workflow or a page's template.
_MEANT = re.compile(r"\{\{\s*payload\b[^{}]*(?:\}\})?")
_PLACEHOLDER = re.compile(r"\{\{\s*(payload(?:\.[^\s.{}?|\[\]()]+)*)(\??)\s*\}\}")
_ABSENT = object()


def has_placeholders(template: str) -> bool:
    return bool(_MEANT.search(template))


def check_template(template: str) -> None:
    meant = _MEANT.findall(template)
    for text in meant:
        if not _PLACEHOLDER.fullmatch(text):
            raise Invalid(
                "invalid_placeholder",
                f"{text[:80]} is not a placeholder. Write {{{{payload}}}} or {{{{payload.items.0.title}}}}, "
                "with a ? at the end if the field may be absent.",
            )
    if len(meant) > MOST_PLACEHOLDERS:
        advice = "Name the object that holds several of the fields."
        raise Invalid("invalid_placeholder", f"A prompt may have {MOST_PLACEHOLDERS} placeholders. {advice}")


def read_payload(template: str, body: str) -> Any:
    """Any text will do, unless the template names a field."""
    if all(name == "payload" for name, _ in _PLACEHOLDER.findall(template)):
        return None
    try:
        return read_json(body)
    except ValueError as error:
        detail = f"The prompt names fields of the payload, which is not usable JSON: {error}. Send JSON."
        raise Invalid("invalid_payload", detail) from None


def fill(template: str, body: str, redactor: Redactor) -> str:
    """In one pass, so that a value is never read as a placeholder."""
    payload, count = read_payload(template, body), len(_PLACEHOLDER.findall(template))

    def value_of(found: re.Match[str]) -> str:
        name, optional = found.groups()
        value = body if name == "payload" else _look_up(payload, name.split(".")[1:])
        if value is _ABSENT and optional:
            return "(not given)"
        if value is _ABSENT:
            advice = f"If it may be absent, write {{{{{name}?}}}} in the prompt."
            raise Invalid("field_missing", f"The delivery has no {name}. {advice}")
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return untrusted(f"webhook {name}", text, redactor, MOST_TOKENS // count)

    return _PLACEHOLDER.sub(value_of, template)


def _look_up(value: Any, keys: list[str]) -> Any:
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and re.fullmatch("[0-9]{1,9}", key) and int(key) < len(value):
            value = value[int(key)]
        else:
            return _ABSENT
    return _ABSENT if value is None else value
