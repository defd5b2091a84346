"""Errors as RFC 9457 problems, for any transport."""

from collections import defaultdict
from collections.abc import Iterator
from http import HTTPStatus
from itertools import islice
from typing import Any

from django.db import transaction
from rest_framework.exceptions import ErrorDetail, ValidationError

from tenants.metrics import DENIALS
from tenants.models import Member
from tenants.problems import Problem
from tenants.recording import record
from tenants.scoping import tenant_scope

PROBLEM_JSON = "application/problem+json"


def problem_body(status: int, code: str, detail: str, **extra: Any) -> dict[str, Any]:
    title = HTTPStatus(status).phrase
    return {"type": "about:blank", "title": title, "status": status, "code": code, "detail": detail, **extra}


def describe_error(error: Problem | ValidationError) -> dict[str, Any]:
    if isinstance(error, Problem):
        return problem_body(error.status, error.code, error.detail, **error.extra)
    errors, codes = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for field, message in islice(_flatten(error.detail, ""), 50):  # both may quote the input, however long
        errors[name := field[:100] or "body"].append(message[:500])
        codes[name].append(message.code or "invalid")
    detail = " ".join(f"{field}: {' '.join(messages)}" for field, messages in errors.items())
    return problem_body(400, "invalid_input", detail[:2000], errors=dict(errors), error_codes=dict(codes))


def _flatten(detail: Any, field: str) -> Iterator[tuple[str, ErrorDetail]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _flatten(inner, field if name == "non_field_errors" else f"{field}.{name}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _flatten(inner, field)
    else:
        yield field, detail


def record_denial(member: Member, code: str, attempt: dict[str, Any]) -> None:
    """Called once the refused action has rolled back, so that this record stays."""
    with tenant_scope(member.tenant_id):
        record("access:deny", {"code": code, **attempt}, actor=member)
    transaction.on_commit(DENIALS.labels("access").inc)
