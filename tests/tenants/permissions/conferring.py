from tests.tenants.permissions.standings import ADMINS, EVERYONE, NOBODY, PROPOSERS, Row

ROWS = [
    Row("POST /api/agent/sessions/{own_session}/plan", PROPOSERS, 409),
    Row("POST /api/agent/sessions/{other_session}/plan", NOBODY),
    Row("POST /api/agent/sessions/{own_session}/questions/{name}", PROPOSERS, 409, {"answer": "Yes"}),
    Row("POST /api/agent/sessions/{other_session}/questions/{name}", NOBODY, body={"answer": "Yes"}),
    Row("GET /api/agent/profiles", ADMINS | {each for each in EVERYONE if each[0] == "developer"}),
    Row("POST /api/agent/profiles", ADMINS, 201, {"name": "{name}"}),
    Row("PUT /api/agent/profiles/{profile}", ADMINS, body={"name": "{name}"}),
    Row("DELETE /api/agent/profiles/{profile}", ADMINS, 204),
]
