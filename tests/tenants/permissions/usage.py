from tests.tenants.permissions.standings import EVERYONE, Row

ROWS = [
    Row("GET /api/usage?group_by=session", EVERYONE),
    Row("GET /api/usage/calls", EVERYONE),
    Row("GET /api/usage/export?group_by=member", EVERYONE),
]
