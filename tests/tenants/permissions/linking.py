from agents.triggers.models import LinkedAccount
from tenants.scoping import tenant_scope
from tests.tenants.permissions.standings import ADMINS, EVERYONE, Row

WORKERS = ADMINS | {standing for standing in EVERYONE if standing[0] == "developer"}


def link_of(world, person):
    with tenant_scope(world.tenant()):
        return LinkedAccount.objects.create(member_id=person.id, source_id="source", external_id=world.name()).id


THINGS = {"other_link": lambda world: link_of(world, world.other)}
ROWS = [
    Row("GET /api/linked-accounts", EVERYONE),
    Row("POST /api/linked-accounts/codes", WORKERS, 201),
    Row("DELETE /api/linked-accounts/{other_link}", ADMINS, 204),
]
