"""Work on a page, a step or an edit reads no more where there is much else."""

from functools import partial

import pytest
from django.db import connection

from agents.review import reasons
from changes import overlay
from tests.benchmarks.growth import seeding
from tests.changes.steps import write
from tests.support.model import call, calls
from tests.support.queries import cost_of
from tests.tenants.world import in_process

SLACK = 100  # PostgreSQL may change its plan. Each test adds at least 400 rows.
ON_SQLITE = pytest.mark.skipif(
    connection.vendor != "sqlite", reason="PostgreSQL's plan depends on how many repositories other tests have left."
)


@pytest.mark.parametrize("scope", ["all", pytest.param("mine", marks=ON_SQLITE)])
def test_a_page_of_sessions_reads_no_more_among_many(make_session, owner, scope):
    repo = make_session({"a": ""}).repo

    def cost_with(more):
        seeding.add_sessions(owner.tenant_id, repo, owner.id, more)
        return cost_of(partial(in_process(owner).get, "/api/agent/sessions", scope=scope, limit=5))

    few = cost_with(100)
    assert cost_with(400) < few + SLACK


def test_the_last_prompted_session_comes_first(make_session, owner):
    first = make_session({"a": ""})
    second = owner.open_session(first.repo)
    first.run()
    third = owner.open_session(first.repo)
    second.change.stage("a", "by hand\n")
    assert [row["id"] for row in owner.list("/api/agent/sessions", limit=2)] == [third.id, first.id, second.id]


@pytest.mark.lengthy
def test_lists_of_sessions_read_no_more_beside_another_tenants(make_session, owner, make_tenant, make_origin):
    make_session({"a": ""})
    owner, other = in_process(owner), make_tenant()
    theirs = (other.tenant_id, other.connect(make_origin({"a": ""})), other.id)

    def cost_with(more):
        seeding.add_sessions(*theirs, more)
        return cost_of(lambda: (owner.get("/api/agent/sessions", scope="all"), owner.get("/api/reviews")))

    few = cost_with(100)
    assert cost_with(400) < few + SLACK


@pytest.mark.lengthy
def test_a_reason_is_found_without_reading_the_earlier_runs(make_session, owner, model, monkeypatch):
    monkeypatch.setattr(reasons, "REPLIES_AT_ONCE", 2)
    session = make_session({"a": ""})
    session.run()
    in_process(owner)

    def cost_after(events):
        seeding.repeat_events(owner.tenant_id, session.id, events)
        model.script(call("write_file", path="a", content=f"{events}\n"))
        session.run()
        return cost_of(partial(owner.get, f"{session.change.path}/reasons"))

    few = cost_after(200)
    assert cost_after(1000) < few + SLACK


def test_words_are_found_across_several_reads(make_session, owner, model, monkeypatch):
    monkeypatch.setattr(reasons, "REPLIES_AT_ONCE", 2)
    session, look = make_session({"a": ""}), ("list_files", {})
    replies = [(write("b", "1"), "First."), (look, "Passed over."), (look, "Second."), (look, ""), (look, " ")]
    model.script(*(calls(wanted, text=text) for wanted, text in replies), calls(write("c", "1"), write("d", "1")))
    session.run()
    found = sorted(owner.list(f"{session.change.path}/reasons"), key=lambda reason: reason["seq"])
    assert [reason["words"] for reason in found] == ["First.", "Second.", "Second."]


def test_an_edit_reads_only_the_files_written_since_the_last(make_session, owner, model, monkeypatch):
    session, read, rows = make_session({"a": ""}), overlay._WRITTEN_AFTER["staged"], []
    seeding.stage_hunks(owner.tenant_id, session.change.id, 20 * seeding.HUNKS_A_FILE)

    def counted(*arguments):
        rows.extend(found := read(*arguments))
        return found

    monkeypatch.setitem(overlay._WRITTEN_AFTER, "staged", counted)
    model.script(*(calls(write(name, "new\n")) for name in "bcd"))
    session.run()
    assert len(rows) == 20 + 3
