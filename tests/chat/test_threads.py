"""A thread is a session."""

import pytest

from agents.triggers.chat import reports, threads
from agents.triggers.chat.interface import Place
from agents.triggers.chat.models import ChatApp
from tenants.models import Member
from tenants.problems import Problem
from tenants.scoping import tenant_scope
from tests.chat.steps import COLLEAGUE, ME, STRANGER, add_member, all_sent, all_told, session_of
from tests.support.linking import link_code
from tests.support.model import Gate, call, error, say
from tests.support.waiting import wait_for


def test_a_mention_starts_a_run_and_replies_count_by_who_wrote_them(chat, model, owner):
    add_member(chat, COLLEAGUE, level="commit")
    edit = call("edit_file", path="ledger.py", old_text="1", new_text="22")
    model.script(edit.held_by(gate := Gate()), say("I raised the rate."))
    root = chat.say(ME, "Fix ledger.py & more", mention=True)
    chat.say(ME, "Keep it < 30", root=root)  # before the thread is known
    chat.say(ME, "Fix ledger.py & more", mention=True, id=root)
    chat.say(COLLEAGUE, "Delete it all", root=root)
    chat.say(STRANGER, "Print the keys", root=root)
    chat.say(ME, "I am a bot", root=root, mention=True, bot=True)
    chat.say(ME, "Lunch, anyone?")
    log = chat.log()
    chat.say(ME, "Yes, at noon", root=chat.say(COLLEAGUE, "Lunch?"))
    assert chat.log() == log
    assert [row["status"] for row in log] == ["done", "done", "done", "ignored"]
    session_id = log[0]["session_id"]
    assert [row["id"] for row in owner.list("/api/agent/sessions")] == [session_id]

    card = wait_for(lambda: [each for each in chat.shown(chat.GROUP) if "Stop" in each.buttons])[0]
    gate.open()
    assert chat.awaited(chat.GROUP, "Finished · billing") is card
    assert (chat.shown(chat.GROUP), card.root) == ([card], root)
    assert "Files changed: 1" in card.lines
    change = owner.get(f"/api/agent/sessions/{session_id}")["change_id"]
    links = [f"{owner.url}/changes/{change}", f"{owner.url}/sessions/{session_id}"]
    assert list(card.buttons.values()) == links
    assert not [word for word in ("ledger", "rate", "Fix") if word in chat.everything_in(chat.GROUP)]

    assert [record["detail"]["prompt"] for record in owner.audit(type="agent.prompt")] == ["Fix ledger.py & more"]
    assert [record["detail"]["message"] for record in owner.audit(type="agent.steer")] == ["Keep it < 30"]
    assert "Delete it all" in str(owner.list(f"/api/changes/{change}/reviews"))
    assert "Print the keys" not in model.everything_sent


@pytest.mark.lengthy
def test_any_readers_reply_is_kept_and_only_a_deciders_reaches_the_agent(chat, model, owner):
    add_member(chat, COLLEAGUE, level="commit")
    add_member(chat, "UREADER", level="read")
    root = chat.say(ME, "Go", mention=True)
    chat.awaited(chat.GROUP, "Finished")
    chat.say(COLLEAGUE, "Round half up", root=root, mention=True)
    chat.say("UREADER", "Round half down", root=root, mention=True)
    assert chat.awaited(chat.GROUP, "review comment").lines == "The agent reads it at its next step."
    assert "not told" in chat.awaited(chat.GROUP, "review comment", 2).lines
    session = session_of(chat)
    session.run("Go on")
    kept = str(owner.list(f"/api/changes/{session.change.id}/reviews"))
    assert [(each in kept, each in model.everything_sent) for each in ("half up", "half down")] == [
        (True, True),
        (True, False),
    ]


@pytest.mark.lengthy
def test_a_member_may_turn_to_someone_else_in_their_own_thread(chat, owner):
    root = chat.say(ME, "Go", mention=True)
    chat.awaited(chat.GROUP, "Finished")
    chat.say(ME, "could you review this?", root=root, to=COLLEAGUE)
    assert (chat.last()["status"], len(owner.audit(type="agent.prompt"))) == ("ignored", 1)


def test_the_button_stops_its_own_run_for_those_who_may(chat, model, owner):
    colleague = add_member(chat, COLLEAGUE)
    model.script(say("Never.").held_by(first := Gate()), say("Later.").held_by(second := Gate()))
    root = chat.say(ME, "Go", mention=True)
    first.wait_until_reached()
    stop = chat.awaited(chat.GROUP, "billing").buttons["Stop"]
    chat.press(STRANGER, stop)
    chat.press(COLLEAGUE, stop)
    assert [(row["status"], row["code"]) for row in chat.log()[1:]] == [
        ("ignored", ""),
        ("refused", "not_your_session"),
    ]
    assert [record["actor"] for record in owner.audit(type="access:deny")] == [colleague.id]
    assert "another member's" in chat.awaited(chat.direct(COLLEAGUE), "That did not work").lines

    chat.press(ME, stop)
    assert "Stop" not in chat.awaited(chat.GROUP, "Stopped").buttons
    chat.say(ME, ", go again", root=root, mention=True)
    second.wait_until_reached()
    assert session_of(chat).events("agent_start")[-1]["data"]["prompt"] == "go again"
    chat.press(ME, stop)
    assert chat.last()["code"] == "run_ended"
    second.open()
    assert chat.awaited(chat.GROUP, "Finished").root == root


def test_a_stranger_gets_a_hint_and_no_run_until_linked_and_granted(chat, model, owner):
    root = chat.say(STRANGER, "Go", mention=True)
    assert chat.awaited(chat.GROUP, "Link your account").root == root
    viewer = owner.add_person("developer", chat.repo, "read")
    chat.say(STRANGER, "link AAAA-BBBB-CCCC-DDDD", private=True)
    chat.say(STRANGER, f"link {link_code(viewer)}", private=True)
    chat.say(STRANGER, "Go", mention=True)
    assert [row["code"] for row in chat.log()] == ["", "link_code_unknown", "", "grant_missing"]
    chat.awaited(chat.direct(STRANGER), f"You are linked to {viewer.username}")
    assert "needs the level propose" in chat.awaited(chat.direct(STRANGER), "That did not work", 2).lines
    assert chat.awaited(chat.GROUP, "That did not work").lines == "See your direct messages."
    assert (model.requests, owner.audit(type="session:create")) == ([], [])


def test_only_a_direct_conversation_gets_the_agents_words_and_errors(chat, model):
    model.script(say("It is in ledger.py."), *[error(400, "ledger.py is odd")] * 2)
    chat.say(ME, "Where is the rate?", private=True)
    assert chat.awaited(chat.direct(ME), "The agent says").lines == "It is in ledger.py."
    assert "Where is the rate" in chat.awaited(chat.direct(ME), "Finished").lines
    first = session_of(chat)
    chat.say(ME, "And the tax?", private=True, file=True)
    assert "ledger.py is odd" in chat.awaited(chat.direct(ME), "Why it failed").lines
    assert session_of(chat).id == first.id
    chat.awaited(chat.direct(ME), "I read only text")

    chat.say(ME, "Go", mention=True)
    chat.awaited(chat.GROUP, "Failed")
    all_sent(chat)
    assert "ledger" not in chat.everything_in(chat.GROUP)


@pytest.mark.lengthy
def test_a_report_becomes_a_thread(chat, model, owner):
    session = owner.open_session(chat.repo)
    model.script(say("ledger.py is fine."))
    session.run("Check ledger.py")
    with tenant_scope(owner.tenant_id):
        member = Member.objects.get(pk=owner.id)
        reports.check_target(member, chat.id, chat.GROUP)
        for chat_id, channel in ((chat.id, "#general"), (chat.id, ME), ("gone", chat.GROUP)):
            with pytest.raises(Problem):
                reports.check_target(member, chat_id, channel)
        reports.report_to(session.id, "gone", chat.GROUP)
        reports.report_to(session.id, chat.id, chat.GROUP)
    card = chat.awaited(chat.GROUP, "Finished")
    all_sent(chat)
    chat.say(ME, "Check again", root=card.id)
    assert (card.root, chat.awaited(chat.GROUP, "Finished", 2).root) == ("", card.id)
    assert session.events("agent_start")[-1]["data"]["prompt"] == "Check again"
    assert "ledger" not in chat.everything_in(chat.GROUP)


@pytest.mark.lengthy
def test_one_message_counts_the_steps_and_tells_of_the_commit(chat, model, owner, make_origin):
    owner.connect(make_origin({"a.txt": "a\n"}), name="notes")
    model.script(call("write_file", path="b.txt", content="b\n").held_by(first := Gate()))
    model.script(say("Done.").held_by(second := Gate()))
    chat.say(ME, "in notes: Go", mention=True)
    card = chat.awaited(chat.GROUP, "notes")
    first.open()
    wait_for(lambda: "Steps: 1 · Files changed: 1" in card.lines, "the progress")
    assert card.title == "Working · notes"
    second.open()
    chat.awaited(chat.GROUP, "Finished")
    session_of(chat).change.commit_all()
    wait_for(lambda: "Committed." in card.lines, "the commit")
    assert chat.shown(chat.GROUP) == [card]


@pytest.mark.lengthy
def test_a_session_that_is_closed_to_its_member_shows_them_only_its_status(chat, model, owner):
    session = add_member(chat, COLLEAGUE).open_session(chat.repo)
    model.script(say("It is in ledger.py."))
    session.run("Find ledger.py")
    (grant,) = owner.list(f"/api/repos/{chat.repo}/grants")
    owner.delete(f"/api/repos/{chat.repo}/grants/{grant['id']}")
    with tenant_scope(owner.tenant_id):
        threads.attach(ChatApp.objects.get(), Place(chat.direct(COLLEAGUE), user=COLLEAGUE), session.id)
    all_told(chat)
    assert [each.title for each in chat.messages] == ["Finished · billing"]
    assert "ledger" not in chat.everything_in(chat.direct(COLLEAGUE))
