"""Approvals and questions, by direct message."""

import json

import pytest

from agents.triggers.chat import approvers
from tests.chat.slack import Slack
from tests.chat.steps import COLLEAGUE, ME, add_member, all_sent, all_told, session_of
from tests.policy.steps import add_rule, answer, waiting
from tests.support.linking import link
from tests.support.model import KEY, call


def write(content):
    return call("write_file", path="notes.txt", content=content)


def test_an_approval_shows_the_exact_call_to_its_approver_alone(chat, model, owner):
    add_member(chat, COLLEAGUE)
    add_rule(owner, "ask", tool="write_file", approver="admin")
    content = "<!channel> <at id=all></at> \u202e && 你好\n"
    model.script(write(content))
    chat.say(COLLEAGUE, "Go", mention=True)
    asked = chat.awaited(chat.direct(ME), "Approval needed")
    assert json.loads(asked.code) == {"tool": "write_file", "args": {"path": "notes.txt", "content": content}}
    assert "\u202e" not in asked.code
    chat.awaited(chat.GROUP, "Waiting for an admin's approval")

    approve = asked.buttons["Approve"]
    chat.press(COLLEAGUE, approve)
    assert chat.last()["code"] == "not_an_approver"
    chat.press(ME, approve, id="1.1")
    chat.press(ME, approve, id="1.1")
    chat.awaited(chat.GROUP, "Finished")
    assert chat.awaited(chat.direct(ME), f"Approved by {owner.username}") is asked
    assert (asked.code, list(asked.buttons), len(chat.log())) == ("", ["Open the session"], 3)
    assert session_of(chat).change.read("notes.txt") == content
    assert "notes.txt" not in chat.everything_in(chat.GROUP) + chat.everything_in(chat.direct(COLLEAGUE))
    assert [record["detail"]["member_id"] for record in owner.audit(type="chat:ask")] == [owner.id]


def test_a_call_that_cannot_be_shown_whole_cannot_be_approved_there(chat, model, owner):
    add_rule(owner, "ask", tool="write_file")
    model.script(write("x" * 3000), write(f"key {KEY}"))
    chat.say(ME, "Go", private=True)
    long = chat.awaited(chat.direct(ME), "Approval needed")
    assert (long.code, list(long.buttons)) == ("", ["Deny", "Open the session"])
    chat.press(ME, long.buttons["Deny"].replace("deny", "approve"))
    assert chat.last()["code"] == "call_not_shown"
    answer(owner, waiting(owner))
    assert chat.awaited(chat.direct(ME), "Approved by") is long

    secret = chat.awaited(chat.direct(ME), "Approval needed")
    assert "Approve" not in secret.buttons
    chat.press(ME, secret.buttons["Deny"])
    assert chat.awaited(chat.direct(ME), "Denied by") is secret
    assert KEY not in chat.everything_in(chat.direct(ME))


@pytest.mark.lengthy
def test_questions_are_answered_by_button_or_reply(chat, model):
    model.script(call("ask_user", question="Which ledger?", choices=["Old", "New"]), call("ask_user", question="Why?"))
    chat.say(ME, "Go", mention=True)
    first = chat.awaited(chat.direct(ME), "The agent asks")
    new = first.buttons["2. New"]
    chat.press(ME, new)
    chat.awaited(chat.direct(ME), "This no longer waits")
    second = chat.awaited(chat.direct(ME), "The agent asks")
    all_sent(chat)
    chat.press(ME, new)
    assert chat.last()["code"] == "question_closed"
    chat.say(ME, "For the audit", private=True, root=second.id)
    chat.awaited(chat.GROUP, "Finished")
    answers = [event["data"]["answer"] for event in session_of(chat).events("question_closed")]
    assert answers == ["New", "For the audit"]
    assert "ledger" not in chat.everything_in(chat.GROUP)


@pytest.mark.lengthy
def test_a_member_is_asked_before_the_admins_and_sees_what_a_command_stands_for(chat, model, owner):
    add_member(chat, COLLEAGUE)
    add_rule(owner, "ask", tool="run_command")
    model.script(call("run_command", name="deploy", args=["now"]))
    root = chat.say(COLLEAGUE, "Go", mention=True)
    asked = chat.awaited(chat.direct(COLLEAGUE), "Approval needed")
    assert json.loads(asked.code)["command"] == ["echo", "deployed"]
    chat.say(ME, "stop", root=root, mention=True)
    assert chat.awaited(chat.direct(COLLEAGUE), "This no longer waits") is asked
    chat.awaited(chat.GROUP, "Stopped")
    assert chat.shown(chat.direct(ME)) == []


def test_an_admin_is_asked_about_a_session_that_is_in_no_chat(chat, model, owner):
    session = add_member(chat, COLLEAGUE).open_session(chat.repo)
    add_rule(owner, "ask", tool="write_file", approver="admin")
    model.script(write("From the workbench"))
    run = session.start()
    asked = chat.awaited(chat.direct(ME), "Approval needed")
    chat.press(ME, asked.buttons["Approve"])
    session.wait(run)
    assert session.change.read("notes.txt") == "From the workbench"
    assert chat.messages == [chat.awaited(chat.direct(ME), "Approved by")]


@pytest.mark.lengthy
def test_a_member_who_may_be_watching_is_asked_only_after_a_while(chat, model, owner, monkeypatch):
    add_rule(owner, "ask", tool="write_file")
    model.script(write("At once"), write("Later"))
    owner.open_session(chat.repo).start()
    first = waiting(owner)
    all_told(chat)
    assert chat.messages == []
    monkeypatch.setattr(approvers, "GRACE_SECONDS", 2)
    answer(owner, first)
    assert "Later" in chat.awaited(chat.direct(ME), "Approval needed").code


@pytest.mark.lengthy
@pytest.mark.parametrize(("unattended", "asked"), [(True, ["Approval needed · billing"]), (False, [])])
def test_admins_stand_in_for_an_unlinked_member_only_if_nobody_watches(chat, model, owner, unattended, asked):
    member = owner.add_person("developer", chat.repo, "propose")
    add_rule(owner, "ask", tool="write_file")
    model.script(write("A note"))
    path = f"/api/agent/sessions/{member.open_session(chat.repo).id}/run"
    member.post(path, {"prompt": "Go", "unattended": unattended}, expect=202)
    waiting(member)
    all_told(chat)
    assert [each.title for each in chat.shown(chat.direct(ME))] == asked


@pytest.mark.lengthy
def test_an_approver_is_asked_in_the_sessions_own_app_or_else_in_another(chat, model, owner, request):
    request.addfinalizer((other := Slack()).close)
    link(owner, owner.tenant_id, other.connect(owner, name="Another").id, ME)
    link(owner.add_person("admin", chat.repo, "read"), owner.tenant_id, other.id, "UADMIN")
    add_member(chat, COLLEAGUE)
    add_rule(owner, "ask", tool="write_file", approver="admin")
    model.script(write("A note"))
    chat.say(COLLEAGUE, "Go", mention=True)
    here = chat.awaited(chat.direct(ME), "Approval needed")
    there = other.awaited(other.direct("UADMIN"), "Approval needed")
    other.press("UADMIN", there.buttons["Deny"])
    assert chat.awaited(chat.direct(ME), "Denied by") is here
    assert other.messages == [other.awaited(other.direct("UADMIN"), "Denied by")]


@pytest.mark.lengthy
def test_what_is_written_under_a_question_answers_it(chat, model, owner):
    model.script(call("ask_user", question="Which ledger?"))
    chat.say(ME, "Go", mention=True)
    chat.awaited(chat.direct(ME), "The agent asks")
    all_sent(chat)
    chat.say(ME, "The new one", private=True)
    assert chat.last()["outcome"] == "It answered the agent's question."
    first = session_of(chat).id
    chat.awaited(chat.GROUP, "Finished")
    chat.say(ME, "Something else", private=True)
    assert session_of(chat).id != first
