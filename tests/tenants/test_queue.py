"""Whose turn it is, and how many may run."""

from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.test import override_settings
from django.utils import timezone

from tenants.models import Job
from tenants.queue import jobs, leases
from tenants.queue.claiming import claim
from tenants.scoping import across_tenants, tenant_scope
from tests.support.model import Gate, say
from tests.support.waiting import wait_for

KINDS = ["no worker does"]


@pytest.fixture
def add(server):
    def add(client, *names):
        with tenant_scope(client.tenant_id):
            for name in names:
                jobs.add(KINDS[0], name)

    yield add
    with across_tenants():
        Job.objects.filter(kind__in=KINDS).delete()


def test_one_tenants_backlog_does_not_starve_anothers_job(add, make_tenant):
    busy, quiet = make_tenant(), make_tenant()
    add(busy, *(f"busy {number}" for number in range(60)))
    for _ in range(10):
        claim(KINDS)
    add(quiet, "quiet 0", "quiet 1")
    with tenant_scope(quiet.tenant_id):
        assert jobs.place_of(KINDS[0], "quiet 0") == 3
    assert [claim(KINDS).subject_id for _ in range(5)] == ["busy 10", "busy 11", "quiet 0", "busy 12", "quiet 1"]


def test_a_lapsed_lease_is_fenced_off_and_cannot_be_renewed(add, owner):
    add(owner, "job")
    old = leases.Lease(claim(KINDS))
    assert claim(KINDS) is None
    with tenant_scope(owner.tenant_id):
        old.row.update(held_until=timezone.now() - timedelta(seconds=1))
        leases.sweep()
        new = leases.Lease(wait_for(lambda: claim(KINDS)))
        new.check()
        old.give_back()
        with pytest.raises(leases.LeaseLost):
            old.check()
        assert (new.job.losses, new.row.get().held_until is None) == (1, False)


def test_jobs_on_their_last_try_take_it_one_at_a_time(add, owner):
    add(owner, "deadly", "bystander", "new")
    with tenant_scope(owner.tenant_id), ExitStack() as cleanup:
        Job.objects.exclude(subject_id="new").update(losses=leases.MOST_LOSSES - 1)
        leases.held.add(first := leases.Lease(claim(KINDS)))
        cleanup.callback(leases.held.discard, first)
        assert (claim(KINDS).subject_id, claim(KINDS)) == ("new", None)
        first.note_progress()
        assert claim(KINDS).subject_id == "bystander"


@override_settings(MEMBER_RUNS=2, TENANT_RUNS=3)
def test_runs_past_a_members_or_a_tenants_limit_wait_and_show_their_place(make_session, owner, model):
    repo, gate = make_session({"a": ""}).repo, Gate()
    other = owner.add_bot("developer", repo, "propose")
    model.script(*(say("Done.").held_by(gate) for _ in range(3)))
    sessions = [client.open_session(repo) for client in (owner, owner, owner, other, other)]
    runs = [session.start() for session in sessions]
    wait_for(lambda: len(model.bodies) == 3, "three runs")
    states = [owner.get(f"/api/agent/runs/{id}") for id in runs]
    assert [run["status"][0] for run in states] == list("rrqrq")
    assert states[4]["queue_position"] == states[2]["queue_position"] + 1
    assert states[0]["queue_position"] is None
    everyones = (row["last_run"] for row in owner.list("/api/agent/sessions", scope="all"))
    listed = {run["id"]: run["queue_position"] for run in everyones if run}
    assert [listed[state["id"]] is None for state in states] == [state["queue_position"] is None for state in states]
    assert listed[states[4]["id"]] == listed[states[2]["id"]] + 1
    sessions[4].stop()
    gate.open()
    assert [session.wait(id)["status"] for session, id in zip(sessions, runs, strict=True)] == ["succeeded"] * 4 + [
        "stopped"
    ]
