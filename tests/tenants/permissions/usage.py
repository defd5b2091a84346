from tests.tenants.permissions.standings import ADMINS, EVERYONE, Row

ROWS = [
    Row("GET /api/usage?group_by=session", EVERYONE),
    Row("GET /api/usage/calls", EVERYONE),
    Row("GET /api/usage/export?group_by=member", EVERYONE),
    Row("POST /api/usage/comparison", ADMINS, 400),
    Row("POST /api/usage/comparison/columns", ADMINS),
]
