"""All that the client raises. Each has a stable `code`, and a `detail` that names the cause."""

from collections.abc import Mapping
from typing import Any


class ClientError(Exception):
    code: str

    def __init__(self, detail: str) -> None:
        super().__init__(detail)
        self.detail = detail


class Misconfigured(ClientError):
    """The URL, the token, the proxy or the certificates cannot be used. Nothing was sent."""

    code = "misconfigured"


class Unreachable(ClientError):
    """No answer came. A write may or may not have been made."""

    code = "unreachable"


class UnexpectedAnswer(ClientError):
    """What answered is not the API: a redirect, a login page or another site."""

    code = "unexpected_answer"


class ApiError(ClientError):
    """A refusal. `problem` is its whole body."""

    def __init__(
        self,
        detail: str,
        status: int = 0,
        code: str = "",
        problem: Mapping[str, Any] | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(detail)
        self.status, self.code, self.problem, self.retry_after = status, code, problem or {}, retry_after


class Invalid(ApiError):
    """400 or 422."""


class Unauthenticated(ApiError):
    """401: the token is wrong, revoked or expired."""


class Forbidden(ApiError):
    """403: the member's role, grant or path rules, or the token's scopes, forbid it."""


class NotFound(ApiError):
    """404."""


class Conflict(ApiError):
    """409: the state is stale or busy."""


class TooLarge(ApiError):
    """413."""


class TooMany(ApiError):
    """429: a budget, a quota or a rate."""


class ServerError(ApiError):
    """5xx."""


_BY_STATUS = {401: Unauthenticated, 403: Forbidden, 404: NotFound, 409: Conflict, 413: TooLarge, 429: TooMany}


def error_for(status: int) -> type[ApiError]:
    return _BY_STATUS.get(status, ServerError if status >= 500 else Invalid)
