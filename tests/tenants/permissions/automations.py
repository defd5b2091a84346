from agents.triggers.automations.models import Automation
from tenants.scoping import tenant_scope
from tests.tenants.permissions.standings import ADMINS, AUDITORS, EVERYONE, PROPOSERS, Row

SETTINGS = {"name": "Triage", "kind": "webhook", "prompt": "Go."}


def automation_of(world, person):
    with tenant_scope(world.owner.tenant_id):
        return Automation.objects.create(member_id=person.id, repository_id=world.repo(), **SETTINGS).id


THINGS = {
    "own_automation": lambda world: automation_of(world, world.caller),
    "other_automation": lambda world: automation_of(world, world.other),
}
ROWS = [
    Row("GET /api/automations", EVERYONE),
    Row("GET /api/automations/preview?cron=@daily", EVERYONE),
    Row("POST /api/automations", PROPOSERS, 201, {**SETTINGS, "repo_id": "{repo}"}),
    Row("GET /api/automations/{other_automation}", AUDITORS),
    Row("GET /api/automations/{other_automation}/history", AUDITORS),
    Row("PATCH /api/automations/{other_automation}", ADMINS, body={"paused": True}),
    Row("POST /api/automations/{other_automation}/run", ADMINS, 202),
    Row("POST /api/automations/{own_automation}/secret", PROPOSERS),
    Row("DELETE /api/automations/{other_automation}", ADMINS, 204),
]
OPEN = {"POST /api/inbound/automations/ID": 404}
