"""A record and what it records stand or fall together, and writers leave no gaps."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from django.db import connection, transaction

from audit import chain
from audit.checking import Verdict
from audit.models import Record
from audit.reading import proved
from audit.redaction import Redactor
from tests.audit.steps import verify
from tests.support.api import Client, Session
from tests.support.model import call
from tests.support.waiting import wait_for


@contextmanager
def unwritable(owner, type="%"):
    """The database itself refuses this tenant's records of a type."""
    theirs = f"tenant_id = '{owner.tenant_id}' AND type LIKE '{type}'"
    refuse, allow = {
        "postgresql": (
            f"ALTER TABLE audit_record ADD CONSTRAINT unwritable CHECK (NOT ({theirs})) NOT VALID",
            "ALTER TABLE audit_record DROP CONSTRAINT unwritable",
        ),
        "sqlite": (
            f"CREATE TRIGGER unwritable BEFORE INSERT ON audit_record WHEN NEW.{theirs.replace('AND ', 'AND NEW.')} "
            "BEGIN SELECT RAISE(ABORT, 'no room'); END",
            "DROP TRIGGER unwritable",
        ),
    }[connection.vendor]
    with connection.cursor() as cursor:
        cursor.execute(refuse)
        try:
            yield
        finally:
            cursor.execute(allow)
    assert owner.get("/api/audit/verify")["ok"]


def note(tenant_id):
    return chain.append(tenant_id, "note", {}, actor="a", redactor=Redactor()).seq


def test_no_right_or_setting_changes_off_the_record(owner, make_session, model):
    session, bot = make_session({"a": ""}), owner.add_bot("viewer")
    repo, member, token = f"/api/repos/{session.repo}", f"/api/members/{bot.id}", bot.list("/api/tokens")[0]["id"]
    rule = owner.add_rule(session.repo, "a")
    lists = [f"/api/{name}" for name in ("members", "teams", "tokens", "models", "repos", "agent/sessions")]
    lists += [f"{repo}/grants", f"{repo}/path-rules"]
    before = [owner.list(path) for path in lists]
    with unwritable(owner):
        for request in [
            ("POST", "/api/members", {"username": "new", "role": "admin"}),
            ("PATCH", member, {"role": "admin"}),
            ("DELETE", member),
            ("POST", "/api/teams", {"name": "new"}),
            ("POST", "/api/tokens", {"name": "new"}),
            ("DELETE", f"/api/tokens/{token}"),
            ("POST", "/api/models", {"name": "new", "api": "openai-chat", "base_url": model.url, "model": "m"}),
            ("POST", "/api/repos", {"name": "new", "url": str(session.origin.path)}),
            ("DELETE", repo),
            ("POST", f"{repo}/grants", {"level": "read", "member_id": bot.id}),
            ("POST", f"{repo}/path-rules", {"pattern": "b", "effect": "deny", "access": "read"}),
            ("DELETE", f"{repo}/path-rules/{rule}"),
            ("POST", "/api/agent/sessions", {"repo_id": session.repo}),
            ("POST", f"{session.path}/run", {"prompt": "Go."}),
        ]:
            assert owner.send(*request).status_code == 500, request
    assert [owner.list(path) for path in lists] == before
    assert (session.events(), model.requests) == ([], [])


def test_nobody_logs_in_or_reads_anothers_words_off_the_record(owner, make_session):
    session, auditor, browser = make_session({"a": ""}), owner.add_bot("auditor"), Client(owner.url)
    with unwritable(owner):
        browser.log_in(owner.username, expect=500)
        for path in (session.path, f"{session.path}/events", "/api/agent/sessions?scope=all", "/api/audit"):
            auditor.get(path, expect=500)
    browser.get("/api/me", expect=401)
    assert Session(auditor, session.id).events() == []


def test_nothing_is_staged_decided_or_pushed_off_the_record(owner, make_session):
    session = make_session({"a": ""})
    change, tip = session.change, session.origin.tip()
    change.stage("a", "new\n")
    change.decide(change.hunks(), "accepted")
    before = change.get()
    with unwritable(owner):
        change.stage("b", "new\n", expect=500)
        change.decide(change.hunks(), "rejected", expect=500)
        change.commit(expect=500)
    assert (change.get(), session.origin.tip()) == (before, tip)


@pytest.mark.parametrize(
    ("type", "reply", "requests"),
    [
        ("model:request", call("list_files"), 0),
        ("tool:call", call("read_file", path="a"), 1),
        ("change:stage", call("write_file", path="b", content="new\n"), 1),
    ],
)
def test_an_agent_takes_no_step_off_the_record(owner, make_session, model, type, reply, requests):
    session = make_session({"a": "the ninth\n"})
    model.script(reply)
    with unwritable(owner, type):
        run = session.start()
        wait_for(lambda: session.client.get(session.path)["status"] == "idle", "the run to fail", 10)
    assert session.wait(run)["status"] == "failed"
    assert (len(model.requests), session.change.hunks()) == (requests, [])
    assert "ninth" not in str(session.events())

    model.replies.clear()
    session.run("Again.")
    roles = [message["role"] for message in model.messages]
    assert roles == ["system", "user", *["assistant", "tool"] * requests, "user"]


def test_an_action_that_is_undone_takes_its_record_with_it(owner):
    last = note(owner.tenant_id)
    with suppress(ZeroDivisionError), transaction.atomic():
        note(owner.tenant_id)
        raise ZeroDivisionError
    assert note(owner.tenant_id) == last + 1
    assert verify(owner.tenant_id) == Verdict(last + 1)


def test_writers_at_once_leave_no_gap_and_a_reader_among_them_sees_no_fault(owner, make_tenant):
    tenants = [owner.tenant_id, make_tenant().tenant_id]
    first = verify(owner.tenant_id).records + 1

    def write(tenant_id):
        try:
            return [note(tenant_id) for _ in range(20)]
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(write, tenant_id) for tenant_id in tenants * 3]
        while not all(writer.done() for writer in writers):
            assert verify(owner.tenant_id).fault is None
            proved(owner.tenant_id, Record.objects.filter(tenant_id=owner.tenant_id).order_by("-seq")[:5])
    for index, tenant_id in enumerate(tenants):
        assert sorted(seq for writer in writers[index::2] for seq in writer.result()) == list(range(first, first + 60))
        assert verify(tenant_id) == Verdict(first + 59)
