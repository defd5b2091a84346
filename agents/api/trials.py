"""The answer of a test button. That the thing tested is at fault is a result, and no fault in the request."""

from collections.abc import Callable, Mapping
from typing import Any

from rest_framework.response import Response

from tenants.api.base import FailureSerializer, Fields
from tenants.problems import Problem
from tenants.vault import tenant_redactor


class TrialSerializer(Fields):
    """A subclass adds `found`. One of the two is null."""

    problem = FailureSerializer(allow_null=True)


def outcome_of(trial: Callable[[], Mapping[str, Any]]) -> Response:
    try:
        return Response({"problem": None, "found": trial()})
    except Problem as problem:
        return Response({"problem": problem.as_failure(tenant_redactor().known), "found": None})
