from agents.triggers import linking
from tenants.scoping import tenant_scope


def link_code(client):
    return client.post("/api/linked-accounts/codes", {})["code"]


def link(client, tenant_id, source_id, external_id):
    """Without the message from that account."""
    with tenant_scope(tenant_id):
        linking.redeem(link_code(client), source_id, "A source", str(external_id), f"user {external_id}")
