"""Every error leaves as RFC 9457 problem+json. A bug is logged with its trace, and shown as a bare 500."""

import logging
import sys
from typing import Any

from django.db import IntegrityError
from django.http import HttpRequest, JsonResponse
from rest_framework.exceptions import APIException, ValidationError

from audit.reading import BrokenChain
from tenants.api.errors import PROBLEM_JSON, describe_error, problem_body, record_denial
from tenants.outages import is_outage
from tenants.problems import Problem

logger = logging.getLogger(__name__)
_UNAVAILABLE = problem_body(
    503, "unavailable", "The server cannot use its database or its disk just now. Try again in a moment."
)


def respond(body: dict[str, Any]) -> JsonResponse:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}.get(body["status"], {})
    if body["status"] == 429:
        headers = {"Retry-After": str(body.get("retry_after", 60))}
    return JsonResponse(body, status=body["status"], content_type=PROBLEM_JSON, headers=headers)


def _describe(error: Exception) -> dict[str, Any] | None:
    match error:
        case Problem() | ValidationError():
            return describe_error(error)
        case APIException():
            return problem_body(error.status_code, str(error.get_codes()), str(error.detail))
        case BrokenChain(fault=fault):
            detail = f"The audit record is broken. {fault} Verify the whole chain, and compare with a backup."
            return problem_body(409, "audit_broken", detail, first_bad_seq=fault.seq)
        case IntegrityError() if "unique" in str(error).lower() and "audit_" not in str(error):
            return problem_body(409, "conflict", "Another request has just made the same thing. Look again.")
    return _UNAVAILABLE if is_outage(error) else None


def handle(error: Exception, context: dict[str, Any]) -> JsonResponse | None:
    body, request = _describe(error), context["request"]
    if body is None:
        return None
    if body is _UNAVAILABLE:
        logger.error("A request met an outage: %s", error)
    if body["status"] == 403 and (member := getattr(request, "_auth", None)):
        attempt = {"method": request.method, "route": request.path, "reason": body["detail"][:1000]}
        record_denial(member, body["code"], attempt)
    return respond(body)


def bad_request(request: HttpRequest, exception: Exception) -> JsonResponse:
    return respond(problem_body(400, "bad_request", f"The request could not be read: {exception}"))


def not_found(request: HttpRequest, exception: Exception) -> JsonResponse:
    detail = "There is no such route. Routes have no trailing slash, and are listed at /api/docs."
    return respond(problem_body(404, "not_found", detail))


def server_error(request: HttpRequest) -> JsonResponse:
    if is_outage(sys.exception()):
        return respond(_UNAVAILABLE)
    return respond(problem_body(500, "internal_error", "The server hit a fault, which is in its log."))


def csrf_failure(request: HttpRequest, reason: str = "") -> JsonResponse:
    detail = f"{reason} Reload the page. Behind a proxy, the operator must set COUNTERSIGN_PUBLIC_URL."
    return respond(problem_body(403, "csrf_failed", detail))
