"""The dimensions of an organisation and of an installation. Each builds its size, and then yields operations."""

from agents.erasing.retention import expire_all
from agents.tasks import wake_interrupted
from agents.triggers.automations import tasks as automations
from tenants.budgets.ledger import settle_orphans
from tenants.proving import checkpoints, verifying
from tenants.queue import leases, working
from tenants.scoping import tenant_scope
from tests.benchmarks.growth import seeding
from tests.benchmarks.growth.operations import everyday, flat, get, linear
from tests.support.api import unique

PAGE = 50


def members(site, size):
    """Members of a tenant"""
    owner, repo, member = site.team()
    seeding.add_members(owner.tenant_id, repo, size)
    grants, id = f"/api/repos/{repo}/grants", owner.add_bot("developer").id

    def grant():
        return owner.post(grants, {"level": "read", "member_id": id})["id"]

    yield flat("Who am I", get(member, "/api/me"))
    for name in ("members", "teams", "tokens", "changes"):
        yield flat(f"A page of {name}", get(owner, f"/api/{name}", limit=PAGE))
    yield flat("A page of everyone's sessions", get(owner, "/api/agent/sessions", scope="all", limit=PAGE))
    yield flat("List one's repositories", get(member, "/api/repos"))
    yield flat("List what waits for review", get(member, "/api/reviews"))
    yield linear("List a repository's grants", get(owner, grants))
    yield flat("Grant a level", grant)
    yield flat("Revoke it", lambda id: owner.delete(f"{grants}/{id}"), grant)

    def invite():
        return owner.post("/api/members", {"username": unique("person"), "role": "developer"})["id"]

    yield flat("Invite a person", invite)
    yield flat("Remove them", lambda id: owner.delete(f"/api/members/{id}"), invite)
    yield from everyday(site, member, repo)


def sweep():
    for chore in (leases.sweep, working.ring_for_waiting, wake_interrupted, settle_orphans, automations.tick):
        chore()


def tenants(site, size):
    """Tenants of 10 members"""
    seeding.add_tenants(size)
    owner, repo, member = site.team()
    yield flat("Who am I", get(member, "/api/me"))
    for name in ("members", "tokens", "changes", "reviews"):
        yield flat(f"List {name}", get(owner, f"/api/{name}"))
    yield flat("List everyone's sessions", get(owner, "/api/agent/sessions", scope="all"))
    yield flat("Invite a person", lambda: owner.post("/api/members", {"username": unique("person"), "role": "viewer"}))
    yield from everyday(site, member, repo)
    yield flat("The chores of every few seconds", sweep)
    yield flat("Look for what has expired or is due", lambda: (expire_all(), verifying.start_due()))


def checkpoint(tenant_id):
    with tenant_scope(tenant_id):
        checkpoints.checkpoint()


def records(site, size):
    """Audit records"""
    owner, repo, member = site.team()
    seeding.add_records(owner.tenant_id, size)
    yield linear("Sign a first checkpoint of them", lambda: checkpoint(owner.tenant_id), rounds=1)
    yield flat("A page", get(owner, "/api/audit", limit=PAGE))
    yield flat("A page of one tool's", get(owner, "/api/audit", tool="edit_file", limit=PAGE))
    yield flat("A page of a rare type", get(owner, "/api/audit", type="tenant:create"))
    yield flat("A page of one run's", get(owner, "/api/audit", run_id=f"{7:024x}", limit=PAGE))
    yield flat("Their types", get(owner, "/api/audit/types"))
    yield flat("The record's status", get(owner, "/api/audit/status"))
    yield flat("Prove that one is there", get(owner, "/api/audit/proofs/inclusion", seq=777))
    yield flat("Add a token", lambda: owner.post("/api/tokens", {"name": "bench"}))
    yield from everyday(site, member, repo)


DIMENSIONS = {each.__name__: each for each in (members, tenants, records)}
