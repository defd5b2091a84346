from tests.tenants.permissions.attachments import WORKERS
from tests.tenants.permissions.standings import ADMINS, AUDITORS, EVERYONE, Row

ROWS = [
    Row("GET /api/knowledge/search?q=a", EVERYONE),
    Row("GET /api/knowledge/documents", EVERYONE),
    Row("POST /api/knowledge/documents?name=a.json", WORKERS, 201),
    Row("GET /api/knowledge/documents/{other_document}", AUDITORS),
    Row("GET /api/knowledge/documents/{other_document}/sections", AUDITORS),
    Row("GET /api/knowledge/documents/{own_document}/sections", EVERYONE),
    Row("PUT /api/knowledge/documents/{other_document}?name=a.json", ADMINS),
    Row(
        "PUT /api/knowledge/documents/{other_document}/grants",
        ADMINS,
        body={"all_members": False, "member_ids": [], "team_ids": []},
    ),
    Row("PUT /api/knowledge/documents/{own_document}/grants", WORKERS),
    Row("DELETE /api/knowledge/documents/{other_document}", ADMINS, 204),
]
