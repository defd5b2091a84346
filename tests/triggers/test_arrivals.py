"""What git hosts, chats and automations share."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from agents.triggers import arrivals, linking
from agents.triggers.models import LinkedAccount
from tenants.models import Member
from tenants.outages import release_connection
from tenants.problems import Forbidden, Problem
from tenants.queue import jobs, leases
from tenants.queue.claiming import claim
from tenants.queue.leases import Postponed
from tenants.queue.working import handles
from tenants.scoping import new_id, tenant_scope
from tests.support.api import Client
from tests.support.linking import link_code
from tests.support.waiting import wait_for


def test_a_poke_while_its_job_runs_is_neither_lost_nor_run_beside_it(owner):
    calls, go_on = [], threading.Event()

    @handles("poked")
    def handle(lease):
        calls.append("began")
        go_on.wait(60)
        calls.append("ended")
        if len(calls) == 4:
            jobs.poke("poked", "subject")
        if len(calls) in (4, 6):
            raise Postponed(3600)

    with tenant_scope(owner.tenant_id):
        jobs.poke("poked", "subject")
        wait_for(lambda: calls)
        for _ in range(3):
            jobs.poke("poked", "subject")
        go_on.set()
        job = jobs.Job.objects.filter(kind="poked")
        wait_for(lambda: len(calls) == 6 and job.exclude(due_at=None).exists())
        jobs.poke("poked", "subject")
        wait_for(lambda: not job.exists())
    assert calls == ["began", "ended"] * 4


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has no row locks")
def test_a_lease_is_renewed_though_a_poke_has_its_row(owner, monkeypatch):
    def someone_waits():
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
            return cursor.fetchone()

    monkeypatch.setattr(leases, "POKES_PASS_MS", 60_000)
    with tenant_scope(owner.tenant_id):
        jobs.poke("held here", "subject")
        lease = leases.Lease(claim(["held here"]))
        with transaction.atomic():
            jobs.poke("held here", "subject")
            before = lease.row.get().held_until
            leases.held.add(lease)
            try:
                wait_for(someone_waits, "the keeper", 10)
            finally:
                leases.held.discard(lease)
        wait_for(lambda: lease.row.get().held_until > before)
        lease.row.delete()


def test_each_delivery_is_settled_once_and_a_bad_one_holds_up_no_other(owner):
    source, done = new_id(), []

    @arrivals.handles_arrivals("test")
    def handle(arrival, payload):
        if payload == "ignore":
            return "Not for us."
        if payload == "later" and not arrival.due_at:
            raise Postponed
        arrival.member = Member.objects.get()
        with arrivals.settling(arrival, "Done."):
            if error := {"deny": Forbidden("grant_missing", "No grant."), "bug": KeyError()}.get(payload):
                raise error
            done.append(payload)
        return None

    def receive(payload):
        with tenant_scope(owner.tenant_id):
            new = arrivals.receive("test", source, payload, payload)
        release_connection()
        return new

    assert all(map(receive, ("later", "ignore", "deny", "bug")))
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(receive, ["nul \0"] * 4)) == 1
    with tenant_scope(owner.tenant_id):
        log = arrivals.log_of(source).order_by("created_at")
        wait_for(lambda: not log.filter(status="pending").exists())
        assert list(log.values_list("status", "code", "payload")) == [
            ("done", "", ""),
            ("ignored", "", ""),
            ("refused", "grant_missing", ""),
            ("failed", "internal_error", ""),
            ("done", "", ""),
        ]
        with pytest.raises(arrivals._Settled), arrivals.settling(log.first()):  # as a worker that lost its lease
            done.append("twice")
    assert sorted(done) == ["later", "nul \0"]
    assert len(owner.audit(type="access:deny")) == 1


def test_a_code_links_one_account_once_and_never_takes_anothers(owner, monkeypatch):
    def redeem(code, account):
        with tenant_scope(owner.tenant_id):
            try:
                return linking.redeem(linking.code_in(f" Link {code.lower()}\n"), "source", "Chat", account, "name").id
            except Problem as problem:
                return problem.code

    def holder(account):
        with tenant_scope(owner.tenant_id):
            return getattr(linking.member_for("source", account), "id", None)

    bot = owner.add_bot("developer")
    voided, code = link_code(bot), link_code(bot)
    assert [redeem(each, "1") for each in (voided, code, code)] == ["link_code_unknown", bot.id, "link_code_unknown"]
    assert redeem(link_code(owner), "1") == "account_linked"
    assert redeem(link_code(owner), "2") == owner.id
    assert (len(bot.list("/api/linked-accounts")), len(owner.list("/api/linked-accounts"))) == (1, 2)
    bot.delete(f"/api/linked-accounts/{bot.list('/api/linked-accounts')[0]['id']}")
    assert holder("1") is None
    assert redeem(owner.post("/api/linked-accounts/codes", {"member_id": bot.id})["code"], "1") == bot.id
    owner.delete(f"/api/members/{bot.id}")
    assert (holder("1"), holder("2")) == (None, owner.id)
    monkeypatch.setattr(linking, "VALID_FOR", linking.VALID_FOR * 0)
    assert redeem(link_code(owner), "3") == "link_code_unknown"


def test_erasing_a_member_forgets_their_accounts(owner):
    bot = owner.add_bot("developer")
    with tenant_scope(owner.tenant_id):
        linking.redeem(link_code(bot), new_id(), "Chat", "1", "name")
        erasure = owner.post("/api/erasures", {"member_id": bot.id})
        wait_for(lambda: owner.get(f"/api/erasures/{erasure['id']}")["status"] == "done")
        assert not LinkedAccount.objects.exists()


@pytest.mark.parametrize("code", ["link_not_yours", "scope_missing"])
def test_a_code_gives_nobody_more_than_they_have(owner, code):
    person = owner.post("/api/members", {"username": new_id(), "role": "developer"})
    narrow = Client(owner.url, owner.post("/api/tokens", {"name": "ci", "scopes": ["commit"]})["token"])
    client, body = (owner, {"member_id": person["id"]}) if code == "link_not_yours" else (narrow, {})
    assert client.post("/api/linked-accounts/codes", body, expect=403)["code"] == code
