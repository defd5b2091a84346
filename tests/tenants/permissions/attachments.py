from tests.tenants.permissions.standings import ADMINS, AUDITORS, EVERYONE, NOBODY, Row

WORKERS = ADMINS | {(role, level) for role, level in EVERYONE if role == "developer"}
ROWS = [
    Row("POST /api/attachments?name=a.json", WORKERS, 201),
    Row("GET /api/attachments/{own_attachment}", EVERYONE),
    Row("GET /api/attachments/{other_attachment}", AUDITORS),
    Row("DELETE /api/attachments/{own_attachment}", EVERYONE, 204),
    Row("DELETE /api/attachments/{other_attachment}", NOBODY),
]
