"""What a token may be narrowed to. A scope only takes away from its member's rights."""

from collections.abc import Iterable

# Each with all that it includes.
SCOPES: dict[str, tuple[str, ...]] = {
    "read": ("read",),
    "propose": ("read", "propose"),
    "commit": ("read", "propose", "commit"),
    "audit": ("read", "audit"),
    "admin": ("read", "propose", "commit", "audit", "admin"),
}
SCOPE_OF_PERMISSION = {"use": "read", "work": "propose", "audit": "audit", "administer": "admin", "own": "admin"}


def all_scopes() -> list[str]:
    return list(SCOPES)


def with_included(scopes: Iterable[str]) -> list[str]:
    held = {each for scope in scopes for each in SCOPES[scope]}
    return [scope for scope in SCOPES if scope in held]
