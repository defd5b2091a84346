from typing import Any

from rest_framework import serializers

from changes.hosts.models import PullRequest
from tenants.api.base import FailureSerializer, Fields

_PENDING = {"code": "pull_request_pending", "detail": "The pull request is being opened. Look at the change again."}


class PullRequestSerializer(Fields):
    url = serializers.CharField(allow_null=True)
    number = serializers.IntegerField(allow_null=True)
    base = serializers.CharField(help_text="The branch that it would be merged into.")
    problem = FailureSerializer(allow_null=True, help_text="Why the host lacks it, or its last update.")


def describe_pull(pull: PullRequest | None) -> dict[str, Any] | None:
    if pull is None:
        return None
    problem = (None if pull.closed else pull.problem) or (None if pull.number else _PENDING)
    return {"url": pull.url or None, "number": pull.number, "base": pull.base, "problem": problem}
