"""Those who may be admitted to a route."""

from dataclasses import dataclass, field

# A standing is a role, with the level granted on the repository.
LEVELS = (None, "read", "propose", "commit", "admin")
EVERYONE = {
    ("owner", None),
    ("admin", None),
    *(("developer", level) for level in LEVELS),
    *((role, level) for role in ("viewer", "auditor") for level in (None, "read", "admin")),
}
ADMINS = {("owner", None), ("admin", None)}
AUDITORS = ADMINS | {(role, level) for role, level in EVERYONE if role == "auditor"}
READERS = ADMINS | {(role, level) for role, level in EVERYONE if level}
REPO_ADMINS = ADMINS | {("developer", "admin")}
COMMITTERS = REPO_ADMINS | {("developer", "commit")}
PROPOSERS = COMMITTERS | {("developer", "propose")}
OWNERS, NOBODY = {("owner", None)}, set()


@dataclass(frozen=True)
class Row:
    """Those `allowed` get `status`. Every other standing gets a 403, which must be recorded."""

    call: str
    allowed: set
    status: int = 200
    body: dict = field(default_factory=dict)


_ROLES_BELOW = {"viewer": (), "auditor": ("viewer",), "developer": ("viewer",)}


def _at_least(one, other):
    if one in ADMINS or other in ADMINS:
        return one in ADMINS and (one in OWNERS or other not in OWNERS)
    return other[0] in (one[0], *_ROLES_BELOW[one[0]]) and LEVELS.index(one[1]) >= LEVELS.index(other[1])


def borderline(allowed):
    """The weakest who are allowed and the strongest who are not, and an owner."""
    refused = EVERYONE - allowed
    weakest = {one for one in allowed if not any(_at_least(one, other) for other in allowed - {one})}
    strongest = {one for one in refused if not any(_at_least(other, one) for other in refused - {one})}
    return weakest | strongest | OWNERS
