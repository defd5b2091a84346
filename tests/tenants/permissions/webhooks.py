from tests.tenants.permissions.standings import ADMINS, Row


def webhook(world):
    spare = world.owner.list("/api/webhooks")
    return (spare or [world.owner.post("/api/webhooks", {"url": world.owner.url, "events": ["change.committed"]})])[0]


def delivery(world):
    path = f"/api/webhooks/{webhook(world)['id']}"
    return (world.owner.list(f"{path}/deliveries") or [world.owner.post(f"{path}/test")])[0]["id"]


THINGS = {"webhook": lambda world: webhook(world)["id"], "webhook_delivery": delivery}
ROWS = [
    Row("GET /api/webhooks", ADMINS),
    Row("PATCH /api/webhooks/{webhook}", ADMINS, body={"enabled": True}),
    Row("POST /api/webhooks/{webhook}/secret", ADMINS),
    Row("GET /api/webhooks/{webhook}/deliveries", ADMINS),
    Row("POST /api/webhooks/{webhook}/test", ADMINS, 202),
    Row("POST /api/webhooks/{webhook}/deliveries/{webhook_delivery}/redeliver", ADMINS, 202),
    Row("DELETE /api/webhooks/{webhook}", ADMINS, 204),
    Row("POST /api/webhooks", ADMINS, 201, {"url": "{model_url}", "enabled": False}),
]
