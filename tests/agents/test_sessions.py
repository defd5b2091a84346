"""A session can be named, found, put away and erased, and the record stays."""

import pytest

from agents import runs
from agents.billing.models import ModelCall
from agents.models import Event, InboxItem
from agents.models import Session as StoredSession
from agents.titles import title_for
from changes.models import Blob, ChangedFile
from tenants.problems import NotFound
from tenants.scoping import tenant_scope
from tests.support.model import KEY, Gate, call, say

FILES = {"a.txt": "one\n"}
SESSIONS = "/api/agent/sessions"


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("Hi! Could you please fix the `parse_date` bug? It fails on leap days.", "Fix the parse_date bug"),
        ("## Add retries\n\nThe client gives up too soon.", "Add retries"),
        ("```\nTraceback\n```\nwhy does this fail:", "Why does this fail"),
        ("```\nx = 1\n```", "x = 1"),
        ("parse_date drops the zone, e.g. in v1.2. Mend it.", "parse_date drops the zone, e.g. in v1.2"),
        ("Hello,\nplease tidy @src/billing/tax.py", "Tidy tax.py"),
        ("Hello world should print twice", "Hello world should print twice"),
        ("Move " + "every module " * 9, "Move every module every module every module every module…"),
        ("请帮我修复登录页面的错误。它总是超时。", "修复登录页面的错误"),
        ("请求" + "很慢" * 30, "请求" + "很慢" * 13 + "很…"),
    ],
)
def test_a_title_is_the_gist_of_the_first_prompt(prompt, title):
    assert title_for(prompt) == title


def found(client, **query):
    return [session["id"] for session in client.list(SESSIONS, **query)]


def test_a_session_keeps_its_first_title_until_it_is_renamed(make_session, owner):
    session = make_session(FILES)
    session.run("Please count the lines. Be quick.")
    session.run("Something else.")
    assert owner.get(session.path)["title"] == "Count the lines"

    for _ in range(2):
        assert owner.patch(session.path, {"title": " Line\ncount ", "shared": True})["title"] == "Line count"
    [record] = owner.audit(type="session:update")
    assert record["detail"] == {"session_id": session.id, "title": "Line count", "shared": True}
    assert KEY not in owner.patch(session.path, {"title": f"Use {KEY}"})["title"]
    for title in (" ", "x" * 121, "a\0b"):
        owner.patch(session.path, {"title": title}, expect=400)


def test_search_covers_titles_and_what_was_said_but_not_field_names(make_session, owner, model):
    first = make_session(FILES)
    second = owner.open_session(first.repo)
    model.script(say('The "Rounding" is 100% wrong:\nover 金额 (a+b).'))
    first.run("Look at invoices.")
    second.run("Look at logins.")
    owner.patch(second.path, {"title": "Timeouts"})

    assert found(owner, q="look") == [second.id, first.id]
    assert found(owner, q="timeouts LOGINS") == [second.id]
    for words in ('"rounding"', "invoices 金额", "100%", "(a+b)"):
        assert found(owner, q=words) == [first.id], words
    for words in ("scripted", "prompt", "nover", "91d1", "invoices logins", "l_ok"):
        assert found(owner, q=words) == [], words
    assert found(owner.add_bot("developer", first.repo, "propose"), q="look") == []


def test_an_archived_session_leaves_the_list_until_it_runs_again(make_session, owner):
    older = make_session(FILES)
    older.run("Count.")
    newer = owner.open_session(older.repo)
    assert owner.patch(older.path, {"archived": True})["archived"] is True
    assert found(owner) == [newer.id]
    assert found(owner, archived=True) == found(owner, q="count") == [older.id]
    assert found(owner, q="count", archived=False) == []

    older.run()
    assert found(owner, limit=1) == [older.id, newer.id]
    assert {record["detail"]["archived"] for record in owner.audit(type="session:update")} == {True, False}


def test_deleting_erases_the_conversation_but_not_the_record_the_bill_or_a_commit(make_session, owner, model):
    session = make_session(FILES)
    model.script(call("write_file", path="a.txt", content="two\n"))
    run = session.run("Count on.")
    committed = session.change
    committed.commit_all()
    draft = session.change
    draft.stage("b.txt", "never committed\n")

    owner.delete(session.path, expect=204)
    for route in ("", "/events", "/export"):
        owner.get(session.path + route, expect=404)
    owner.put(f"{draft.path}/files", {"path": "c.txt", "content": "too late\n"}, expect=404)
    assert found(owner) == found(owner, scope="all") == []
    with tenant_scope(owner.tenant_id):
        assert not Event.objects.exists()
        assert not InboxItem.objects.exists()
        assert not ChangedFile.objects.filter(change=draft.id).exists()
        assert not Blob.objects.filter(change=draft.id).exists()
        assert StoredSession.objects.get().title == ""
        assert ModelCall.objects.filter(run=run["id"]).count() == 2
        with pytest.raises(NotFound):  # as for a prompt that was let in just before the deletion
            runs.start_run(session.id, "Go.")
    assert owner.audit(type="agent.prompt")[0]["detail"]["prompt"] == "Count on."
    assert owner.audit(type="session:delete")[0]["detail"]["session_id"] == session.id
    committed.revert()
    assert session.origin.read("a.txt") == b"one\n"


def test_a_running_session_can_be_renamed_but_not_deleted(make_session, owner, model):
    session, gate = make_session(FILES), Gate()
    model.script(say("Done.").held_by(gate))
    run_id = session.start()
    gate.wait_until_reached()
    assert owner.delete(session.path, expect=409)["code"] == "run_active"
    owner.patch(session.path, {"title": "Renamed"})
    gate.open()
    assert session.wait(run_id)["status"] == "succeeded"
    assert owner.get(session.path)["title"] == "Renamed"


def test_a_prompt_names_its_focus_to_the_model(make_session, owner, model):
    session = make_session(FILES)
    owner.post(f"{session.path}/run", {"prompt": "Go.", "focus": ["../a.txt"]}, expect=403)
    session.wait(owner.post(f"{session.path}/run", {"prompt": "Go.", "focus": ["a.txt"]})["id"])
    assert model.messages[-1]["content"] == "Go.\n\nConcentrate on these paths: a.txt"


def test_events_say_how_long_each_model_call_and_tool_took(make_session, owner, model):
    session = make_session(FILES, {"nap": ["sleep", "0.2"]})
    model.script(call("run_command", name="nap"), call("no_such_tool"))
    session.run()
    slept, refused = (event["data"]["milliseconds"] for event in session.events("tool_result"))
    assert (slept >= 200, refused) == (True, 0)
    recorded = sorted(record["detail"]["milliseconds"] for record in owner.audit(type="model:call"))
    assert sorted(event["data"]["milliseconds"] for event in session.events("message")) == recorded
