from tests.tenants.permissions.standings import ADMINS, Row

SERVER = {"name": "spare", "url": "{model_url}", "enabled": False}

ROWS = [
    Row("GET /api/mcp/servers", ADMINS),
    Row("POST /api/mcp/servers", ADMINS, 201, {**SERVER, "name": "{name}", "repo_ids": ["{repo}"]}),
    Row("PUT /api/mcp/servers/{mcp_server}", ADMINS, body=SERVER),
    Row("POST /api/mcp/servers/{mcp_server}/test", ADMINS),
    Row("PATCH /api/mcp/servers/{mcp_server}/tools", ADMINS, body={"tools": []}),
    Row("DELETE /api/mcp/servers/{mcp_server}", ADMINS, 204),
]
