"""Approvals and questions, by direct message."""

import json

import pytest

from tests.chat.steps import COLLEAGUE, ME, add_member, all_sent, session_of
from tests.policy.steps import add_rule, answer, waiting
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
    chat.awaited(chat.GROUP, "Waiting for an approval")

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
