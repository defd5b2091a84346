from tests.tenants.permissions.standings import ADMINS, EVERYONE, Row

CHAT = {"name": "{name}", "platform": "slack", "api_url": "{model_url}"}


def chat(world):
    """Earlier ones go, since a tenant may have only so many."""
    for earlier in world.owner.list("/api/chats")[10:]:
        world.owner.delete(f"/api/chats/{earlier['id']}")
    return world.owner.post("/api/chats", {**CHAT, "name": world.name(), "api_url": world.model_url()})["id"]


THINGS = {"chat": chat}
OPEN = {"POST /api/inbound/chats/ID": 404}
ROWS = [
    Row("GET /api/chats", EVERYONE),
    Row("POST /api/chats", ADMINS, 201, CHAT),
    Row("GET /api/chats/{chat}", ADMINS),
    Row("PUT /api/chats/{chat}", ADMINS, body={**CHAT, "default_repo_id": "{repo}"}),
    Row("POST /api/chats/{chat}/test", ADMINS),
    Row("GET /api/chats/{chat}/deliveries", ADMINS),
    Row("DELETE /api/chats/{chat}", ADMINS, 204),
]
