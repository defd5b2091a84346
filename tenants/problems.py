"""Errors that the caller can act on. Each has a stable code, and a message with the cause and next step."""

from collections.abc import Callable
from typing import Any, TypedDict


class Failure(TypedDict):
    """A problem that is kept, or told in an answer that is itself no error."""

    code: str
    detail: str


class Problem(Exception):
    status = 400

    def __init__(self, code: str, detail: str, **extra: Any) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.extra = extra

    def as_failure(self, mask: Callable[[str], str] = str) -> Failure:
        return Failure(code=self.code, detail=mask(self.detail))


class Invalid(Problem):
    status = 400


class Unauthenticated(Problem):
    status = 401


class Forbidden(Problem):
    status = 403


class NotFound(Problem):
    status = 404


class Conflict(Problem):
    status = 409


class TooLarge(Problem):
    status = 413


class Unprocessable(Problem):
    status = 422


class TooMany(Problem):
    status = 429


class Unreachable(Problem):
    """A server that the tenant named did not do its part."""

    status = 502
