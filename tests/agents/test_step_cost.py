"""What a step asks of the database, and that asking little lets nothing go stale."""

import json
from collections import Counter
from datetime import timedelta

import pytest
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.utils import timezone

from agents.live.following import Reader, Subscription
from agents.running import log, turns
from tenants import remembering, tokens
from tenants.authentication import Credential
from tenants.log_context import log_ids
from tenants.models import Token
from tenants.problems import Unauthenticated
from tenants.scoping import tenant_scope
from tests.support.model import Gate, call, say

FILES = {f"{number}.txt": f"{number}\n" for number in range(6)}


@pytest.fixture
def statements(monkeypatch):
    """Counts them by the run that made them."""
    counts, execute, commit = Counter(), CursorWrapper._execute, BaseDatabaseWrapper.commit

    def counted(cursor, sql, *arguments):
        counts[log_ids().get("run_id")] += not sql.startswith("BEGIN")  # only SQLite's comes this way
        return execute(cursor, sql, *arguments)

    def committing(database):
        counts[log_ids().get("run_id"), "commits"] += 1
        commit(database)

    monkeypatch.setattr(CursorWrapper, "_execute", counted)
    monkeypatch.setattr(BaseDatabaseWrapper, "commit", committing)
    return counts


@pytest.fixture
def reader(make_session, owner):
    session = make_session(FILES)
    session.run()
    credential = Credential(owner.get("/api/me")["member"]["id"], tokens.hash_token(owner.token))
    return Reader(Subscription(owner.tenant_id, session.id, credential, 0))


@pytest.mark.parametrize(("budgets", "expected"), [(0, 9), (1, 17)])
def test_a_reading_step_is_one_transaction_of_few_statements(
    make_session, model, owner, statements, monkeypatch, budgets, expected
):
    monkeypatch.setattr(log, "MOMENT_SECONDS", 600)
    monkeypatch.setattr(remembering, "LONGEST_SECONDS", 600)
    session, first, last = make_session(FILES), Gate(), Gate()
    if budgets:
        owner.post("/api/budgets", {"scope": "tenant", "limit": "100"})
    one, two, *more, final = (call("read_file", path=path) for path in FILES)
    model.script(one, two.held_by(first), *more, final.held_by(last))
    run = session.start()
    first.wait_until_reached()
    before, commits = statements[run], statements[run, "commits"]
    first.open()
    last.wait_until_reached()
    assert (statements[run] - before, statements[run, "commits"] - commits) == (4 * expected, 4)
    last.open()
    session.wait(run)


def test_a_watchers_read_takes_one_statement(reader, django_assert_num_queries):
    events = reader.read(0, None)
    with django_assert_num_queries(1):
        assert reader.read(0, None) == events


def test_a_token_that_expires_ends_its_stream_at_once(reader, owner, monkeypatch):
    later = timezone.now() + timedelta(hours=1)
    with tenant_scope(owner.tenant_id):
        Token.objects.update(expires_at=later)
    reader.read(0, None)
    monkeypatch.setattr(tokens, "timezone", type("Clock", (), {"now": lambda: later}))
    with pytest.raises(Unauthenticated):
        reader.read(0, None)


def test_a_change_that_left_no_record_counts_after_a_while(reader, owner, monkeypatch):
    monkeypatch.setattr(remembering, "LONGEST_SECONDS", 0)
    reader.read(0, None)
    with tenant_scope(owner.tenant_id):
        Token.objects.all().delete()
    with pytest.raises(Unauthenticated):
        reader.read(0, None)


def test_a_secret_stored_during_a_model_call_is_masked_in_that_step(make_session, model, owner):
    session, gate = make_session({**FILES, "notes.txt": "quiet-orchard-lantern\n"}), Gate()
    model.script(call("read_file", path="0.txt"), call("read_file", path="notes.txt").held_by(gate))
    run = session.start()
    gate.wait_until_reached()
    owner.add_model(model, api_key="quiet-orchard-lantern")
    gate.open()
    session.wait(run)
    assert "orchard" not in model.everything_sent + json.dumps(session.events())


def test_a_file_staged_during_a_model_call_is_read_in_that_step(make_session, model):
    session, gate = make_session(FILES), Gate()
    model.script(call("read_file", path="0.txt"), call("read_file", path="1.txt").held_by(gate))
    run = session.start()
    gate.wait_until_reached()
    session.change.stage("1.txt", "by a person\n")
    gate.open()
    session.wait(run)
    assert "by a person" in model.everything_sent


def test_a_write_that_is_stuck_does_not_stop_other_runs(make_session):
    session = make_session(FILES)
    with turns.in_turn():
        assert session.run()["status"] == "succeeded"


def test_a_stop_hangs_up_without_waiting_for_the_runs_thread(make_session, model, monkeypatch):
    session, gate = make_session(FILES), Gate()
    monkeypatch.setattr(log.RunLog, "wait", lambda *_: gate.hung_up.wait(60))
    model.script(say("Let me", " see").held_by(gate, 1))
    run = session.start()
    gate.wait_until_reached()
    session.client.post(f"/api/agent/sessions/{session.id}/stop", {})
    assert gate.hung_up.wait(30)
    assert session.wait(run)["status"] == "stopped"
