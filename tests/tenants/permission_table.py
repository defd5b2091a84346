"""Who may call what.

A new route needs one `Row` in permissions/. Each `{thing}` in its call or body is filled in by the `World` method
of that name, in world.py, or by its file's `THINGS`.
The cases of another tenant and of no credentials follow from the row.
"""

from importlib import import_module
from pkgutil import iter_modules

from tests.tenants import permissions
from tests.tenants.permissions.standings import (
    ADMINS,
    AUDITORS,
    NOBODY,
    PROPOSERS,
    READERS,
)

_FILES = [each.name for each in iter_modules(permissions.__path__) if each.name != "standings"]
_MODULES = [import_module(f"{permissions.__name__}.{name}") for name in _FILES]
TABLE = [row for module in _MODULES for row in module.ROWS]
THINGS = {name: make for module in _MODULES for name, make in getattr(module, "THINGS", {}).items()}

# A command of None only opens the socket.
SOCKET_TABLE = [
    ("own_session", None, READERS | AUDITORS),
    ("other_session", None, AUDITORS),
    ("own_session", {"type": "run", "prompt": "Go."}, PROPOSERS),
    ("other_session", {"type": "run", "prompt": "Go."}, NOBODY),
    ("own_session", {"type": "steer", "message": "Go."}, PROPOSERS),
    ("other_session", {"type": "steer", "message": "Go."}, NOBODY),
    ("other_session", {"type": "compact"}, NOBODY),
    ("own_session", {"type": "stop"}, READERS | AUDITORS),
    ("other_session", {"type": "stop"}, ADMINS),
]

# These take no token. Each has the status that a caller with no login and an empty body gets.
OPEN = {
    "GET /health": 200,
    "GET /health/ready": 200,
    "GET /metrics": 404,  # off, since the suite sets no token for it
    "GET /api/schema": 200,
    "GET /api/docs": 200,
    "POST /api/invitations/preview": 400,
    "POST /api/invitations/accept": 400,
    "POST /api/account/email/confirm": 400,
    "POST /api/password-resets": 400,
    "POST /api/password-resets/preview": 400,
    "POST /api/password-resets/finish": 400,
    "POST /api/sso/start": 400,
    "GET /api/sso/ID/callback": 302,
    "GET /_allauth/browser/v1/auth/session": 401,
    "DELETE /_allauth/browser/v1/auth/session": 401,
    "POST /_allauth/browser/v1/auth/login": 400,
    "POST /_allauth/browser/v1/account/password/change": 401,
    **{call: status for module in _MODULES for call, status in getattr(module, "OPEN", {}).items()},
}
