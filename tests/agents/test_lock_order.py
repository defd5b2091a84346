"""The audit chain is locked last, or PostgreSQL would end one of two writers as a deadlock."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from agents.running import log
from audit import chain
from tenants.grants import delete_path_rule
from tenants.members import change_role
from tenants.models import Member, PathRule, Team, Token
from tenants.queue import jobs
from tenants.scoping import tenant_scope
from tenants.teams import delete_team
from tenants.tokens import revoke_token
from tests.changes.steps import write
from tests.sandbox.steps import SH, sh
from tests.support.model import calls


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


def test_an_admins_change_locks_its_row_first(owner, make_origin):
    repo, bot = owner.connect(make_origin({"a": ""})), owner.add_bot("viewer").id
    owner.post("/api/teams", {"name": "team"})
    with tenant_scope(owner.tenant_id):
        for act, *arguments in (
            (change_role, Member.objects.get(pk=bot), "auditor"),
            (delete_team, Team.objects.get()),
            (revoke_token, Token.objects.get(member=bot)),
            (delete_path_rule, PathRule.objects.filter(repository=repo).first()),
        ):
            with CaptureQueriesContext(connection) as queries:
                act(*arguments, actor=Member.objects.get(role="owner"))
            writes = [query["sql"] for query in queries if query["sql"].startswith(("UPDATE", "DELETE"))]
            assert "audit_head" in writes[-1], act


def test_a_stop_locks_the_queued_job_first(make_session, settings, watch):
    session = make_session({"a": ""})
    settings.WORKER_JOBS = 0
    session.start()
    watch(jobs, "remove")
    held = watch(jobs, "expedite")
    session.stop()
    assert held == [False, True]
