from tests.tenants.permissions.standings import AUDITORS, NOBODY, PROPOSERS, READERS, Row

ROWS = [
    Row("POST /api/agent/sessions/{own_session}/fork", PROPOSERS, 201),
    Row("POST /api/agent/sessions/{other_session}/fork", NOBODY),
    Row("POST /api/agent/sessions/{spare_session}/rewind", PROPOSERS, body={"seq": 0}),
    Row("POST /api/agent/sessions/{other_session}/rewind", NOBODY, body={"seq": 0}),
    Row("GET /api/agent/sessions/{own_session}/relatives", READERS | AUDITORS),
    Row("GET /api/agent/sessions/{other_session}/relatives", AUDITORS),
    Row("GET /api/agent/sessions/{own_session}/compare/{own_session}", READERS),
    Row("GET /api/agent/sessions/{own_session}/compare/{other_session}", READERS & AUDITORS),
]
