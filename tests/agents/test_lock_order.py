"""The audit chain is locked last, or PostgreSQL would end one of two writers as a deadlock."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from agents.endpoints.models import Endpoint
from agents.endpoints.saving import delete_endpoint
from agents.events import Note
from agents.journal import writing
from agents.policy.hooks import delete_hook
from agents.policy.models import Hook
from agents.running import log
from audit import chain
from changes.repositories import disconnect_repository
from countersign.storage import ask
from tenants.grants import delete_path_rule
from tenants.members import change_role
from tenants.models import Budget, Member, PathRule, Repository, Secret, Team, Token
from tenants.queue import jobs
from tenants.scoping import tenant_scope
from tenants.teams import delete_team
from tenants.tokens import revoke_token
from tests.changes.steps import write
from tests.sandbox.steps import SH, sh
from tests.support.model import calls
from tests.support.waiting import wait_for


@pytest.fixture
def watch(monkeypatch):
    """For each call of a function, notes whether its transaction held the chain already."""
    link, held = chain.link, []

    def mark():
        pass

    def marking(records):
        link(records)
        transaction.on_commit(mark)

    def watch(module, name):
        real = getattr(module, name)

        def noting(*args):
            held.append(any(mark in entry for entry in connection.run_on_commit))
            return real(*args)

        monkeypatch.setattr(module, name, noting)
        return held

    monkeypatch.setattr(chain, "link", marking)
    return watch


def test_an_edit_locks_its_change_first(make_session, model, watch):
    session, held = make_session({"a": ""}), watch(log, "lock_open_change")
    model.script(calls(write("b", "x")))
    session.run()
    assert held == [False]


def test_a_command_that_stages_does_so_too_though_a_hooks_record_waits(make_session, owner, model, watch):
    session, held = make_session({"a": ""}, SH), watch(log, "lock_open_change")
    owner.patch(f"/api/repos/{session.repo}", {"staging_commands": ["sh"]})
    owner.post("/api/hooks", {"name": "hook", "when": "after", "command": ["true"]})
    model.script(sh("touch b"))
    session.run()
    assert held == [False]


def test_an_admins_change_locks_its_row_first(owner, make_origin, model):
    repo, bot = owner.connect(make_origin({"a": ""})), owner.add_bot("viewer").id
    owner.post("/api/teams", {"name": "team"})
    owner.post("/api/hooks", {"name": "hook", "when": "after", "command": ["true"]})
    owner.add_model(model)
    owner.post("/api/budgets", {"scope": "repo", "repo_id": repo, "limit": "1"})
    with tenant_scope(owner.tenant_id):
        for act, *arguments in (
            (change_role, Member.objects.get(pk=bot), "auditor"),
            (delete_team, Team.objects.get()),
            (revoke_token, Token.objects.get(member=bot)),
            (delete_path_rule, PathRule.objects.filter(repository=repo).first()),
            (delete_hook, Hook.objects.get()),
            (delete_endpoint, Endpoint.objects.get()),
            (disconnect_repository, Repository.objects.get()),
        ):
            with CaptureQueriesContext(connection) as queries:
                act(*arguments, actor=Member.objects.get(role="owner"))
            locks = [each["sql"] for each in queries if re.search("^UPDATE|^DELETE|FOR UPDATE", each["sql"])]
            chain_at = next(place for place, sql in enumerate(locks) if "audit_head" in sql)
            of_budgets = [bool(re.search("tenants_(budget|meter)", sql)) for sql in locks]  # they come after the chain
            assert of_budgets == [place > chain_at for place in range(len(locks))], act
        assert not Budget.objects.exists()


@pytest.mark.skipif(not settings.IS_CLUSTER, reason="SQLite has one lock for everything")
def test_disconnecting_waits_for_a_write_under_way_and_leaves_no_secret(make_session, owner):
    session = make_session({"a": ""})
    owner.post("/api/hooks", {"name": "hook", "when": "after", "url": "http://127.0.0.1/", "repo_id": session.repo})
    with ThreadPoolExecutor(1) as pool, tenant_scope(owner.tenant_id):
        with writing(session.id) as journal:
            journal.add(Note(kind="nudge", text="Still here."))
            deleting = pool.submit(owner.delete, f"/api/repos/{session.repo}", expect=204)
            wait_for(lambda: ask("SELECT count(*) FROM pg_locks WHERE NOT granted"), "the deletion to wait")
            journal.record("agent.stop", {}, actor=journal.session.member)
        deleting.result()
        assert list(Secret.objects.all()) == [Endpoint.objects.get().credentials[0].secret]


def test_a_stop_locks_the_queued_job_first(make_session, settings, watch):
    session = make_session({"a": ""})
    settings.WORKER_JOBS = 0
    session.start()
    watch(jobs, "remove")
    held = watch(jobs, "expedite")
    session.stop()
    assert held == [False, True]
