from tests.tenants.permissions.policy import WORKERS
from tests.tenants.permissions.standings import ADMINS, EVERYONE, NOBODY, PROPOSERS, READERS, REPO_ADMINS, Row

SKILL = {"content": "---\nname: {name}\ndescription: A skill.\n---\n"}
TEMPLATE = {"name": "{name}", "text": "Go."}

ROWS = [
    Row("GET /api/memories", EVERYONE),
    Row("POST /api/memories", PROPOSERS, 201, {"text": "Tabs.", "repo_id": "{repo}"}),
    Row("GET /api/memories/{private_memory}", NOBODY),
    Row("GET /api/memories/{published_memory}", READERS),
    Row("PATCH /api/memories/{offered_memory}", REPO_ADMINS, body={"status": "published"}),
    Row("DELETE /api/memories/{own_memory}", WORKERS, 204),
    Row("GET /api/skills", EVERYONE),
    Row("POST /api/skills", ADMINS, 201, SKILL),
    Row("GET /api/skills/{skill}", EVERYONE),
    Row("PUT /api/skills/{skill}", ADMINS, body=SKILL),
    Row("DELETE /api/skills/{skill}", ADMINS, 204),
    Row("GET /api/templates", EVERYONE),
    Row("POST /api/templates", ADMINS, 201, {**TEMPLATE, "shared": True}),
    Row("PUT /api/templates/{own_template}", WORKERS, body=TEMPLATE),
    Row("DELETE /api/templates/{shared_template}", ADMINS, 204),
    Row("GET /api/repos/{repo}/slash-commands", READERS),
    Row("GET /api/agent/sessions/{own_session}/slash-commands", PROPOSERS),
]
