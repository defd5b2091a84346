from tests.tenants.permissions.standings import COMMITTERS, EVERYONE, NOBODY, PROPOSERS, READERS, Row

FILE = {"path": "{name}", "content": "{name}"}
# A 409 comes from past the check of rights, and spares each caller a push.
DECISION = {"hunks": ["gone"], "decision": "accepted"}
RESOLUTION = {"path": "a.txt", "keep": "both"}
COMMIT = {"message": "Commit", "version": "stale"}

ROWS = [
    Row("GET /api/changes", EVERYONE),
    Row("GET /api/changes/{other_change}", READERS),
    Row("GET /api/changes/{other_change}/file?path=a.txt", READERS),
    Row("GET /api/changes/{other_change}/tree", READERS),
    Row("GET /api/changes/{other_change}/search?q=a", READERS),
    Row("GET /api/changes/{other_change}/outline?path=a.txt", READERS),
    Row("GET /api/changes/{other_change}/index", READERS),
    Row("GET /api/changes/{other_change}/paths", READERS),
    Row("GET /api/changes/{other_change}/patch?only_accepted=true", READERS, 409),
    Row("GET /api/changes/{other_change}/hunks/{name}/image?side=new", READERS, 409),
    Row("GET /api/changes/{other_change}/reasons", READERS),
    Row("GET /api/changes/{other_change}/look", READERS),
    Row("PUT /api/changes/{other_change}/look", READERS, body={"revision": 0}),
    Row("GET /api/changes/{other_change}/look/since", READERS),
    Row("PUT /api/changes/{other_change}/viewed", READERS, body={"file_id": "1", "stamp": None}),
    Row("GET /api/reviews", EVERYONE),
    Row("GET /api/changes/{other_change}/reviews", READERS),
    Row("POST /api/changes/{own_change}/reviews", PROPOSERS, 201, {"message": "Fine."}),
    Row("POST /api/changes/{other_change}/reviews", COMMITTERS, 201, {"message": "Fine."}),
    Row("POST /api/changes/{other_change}/reviews?", NOBODY, 201, {"run": True}),
    Row("GET /api/changes/{other_change}/checks", READERS),
    Row("GET /api/changes/{other_change}/checks/{name}", READERS, 404),
    Row("POST /api/changes/{other_change}/checks", PROPOSERS, 400),
    Row("POST /api/changes/{own_change}/resolutions", PROPOSERS, 409, RESOLUTION),
    Row("POST /api/changes/{other_change}/resolutions", COMMITTERS, 409, RESOLUTION),
    Row("POST /api/changes/{own_change}/update", PROPOSERS),
    Row("POST /api/changes/{other_change}/update", COMMITTERS),
    Row("GET /api/changes/{other_change}/commit", COMMITTERS),
    Row("PUT /api/changes/{own_change}/files", PROPOSERS, body=FILE),
    Row("PUT /api/changes/{other_change}/files", COMMITTERS, body=FILE),
    Row("POST /api/changes/{own_change}/decisions", PROPOSERS, 409, DECISION),
    Row("POST /api/changes/{other_change}/decisions", COMMITTERS, 409, DECISION),
    Row("POST /api/changes/{own_change}/commit", COMMITTERS, 409, COMMIT),
    Row("POST /api/changes/{other_change}/commit", COMMITTERS, 409, COMMIT),
    Row("POST /api/changes/{own_change}/revert", COMMITTERS, 409),
    Row("POST /api/changes/{other_change}/revert", COMMITTERS, 409),
]
