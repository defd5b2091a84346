from tests.tenants.permissions.standings import ADMINS, EVERYONE, READERS, Row

ROWS = [
    Row("GET /api/model-routes", EVERYONE),
    Row("POST /api/model-routes", ADMINS, 201, {"name": "{name}", "model_ids": ["{model}"]}),
    Row("GET /api/model-routes/{route}", EVERYONE),
    Row("PATCH /api/model-routes/{route}", ADMINS, body={"order": "cost"}),
    Row("DELETE /api/model-routes/{route}", ADMINS, 204),
    Row("GET /api/models/{model}/health", EVERYONE),
    Row("GET /api/repos/{repo}/models", READERS),
    Row("PUT /api/repos/{repo}/models", ADMINS, body={"model_ids": None}),
]
