from tests.tenants.permissions.standings import ADMINS, Row

DATABASE = {"name": "{name}", "kind": "sqlite", "path": "{database_path}"}

ROWS = [
    Row("GET /api/web", ADMINS),
    Row("PATCH /api/web", ADMINS),
    Row("POST /api/web/test-fetch", ADMINS, body={"url": "{model_url}"}),
    Row("POST /api/web/test-search", ADMINS, body={"query": "a"}),
    Row("GET /api/databases", ADMINS),
    Row("POST /api/databases", ADMINS, 201, {**DATABASE, "repo_ids": ["{repo}"]}),
    Row("PUT /api/databases/{database}", ADMINS, body=DATABASE),
    Row("POST /api/databases/{database}/test", ADMINS),
    Row("DELETE /api/databases/{database}", ADMINS, 204),
]
