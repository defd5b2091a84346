import re

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.screens import button
from tests.support.model import Gate, call, error, say

FILES = {"notes.txt": "one\n"}
EDIT = {"path": "notes.txt", "old_text": "one", "new_text": "two"}


def test_a_reply_streams_and_survives_a_reload(page, show, make_session, model):
    screen, listening, gate = show(make_session(FILES)), Gate(), Gate()
    model.script(
        call("edit_file", **EDIT).held_by(listening), say("First half, ", "second half.").held_by(gate, after=1)
    )
    screen.say("Go.")
    expect(screen.conversation.get_by_text("Go.")).to_be_visible()  # deltas reach only a page that is connected
    listening.open()
    expect(screen.replies).to_have_text("First half,")
    screen.box.fill("A thought, unsent")

    page.reload()
    expect(screen.box).to_have_value("A thought, unsent")
    expect(screen.hunk("two")).to_be_visible()
    gate.open()
    screen.expect_finished()
    expect(screen.replies).to_have_text("First half, second half.")


def test_nothing_is_lost_or_doubled_by_a_dropped_connection(page, show, make_session, model):
    links, gate, session, down = [], Gate(), make_session(FILES), []

    def relay(socket):
        if down:
            socket.close(code=4000)
        else:
            links.append((socket, socket.connect_to_server()))

    page.route_web_socket(re.compile("/ws/agent/"), relay)
    model.script(call("read_file", path="notes.txt"), call("edit_file", **EDIT).held_by(gate), say("Edited."))
    screen, run = show(session), session.start()
    expect(screen.tool_call("Read")).to_be_visible()

    down.append(True)
    for end in links.pop():
        end.close(code=4000)
    expect(page.get_by_text("Reconnecting…")).to_be_visible()
    gate.open()
    session.wait(run)
    down.clear()

    screen.expect_finished()
    expect(page.get_by_text("Reconnecting…")).to_be_hidden()
    expect(screen.tool_call("notes.txt")).to_have_count(2)
    expect(screen.hunk("two")).to_be_visible()


@pytest.mark.lengthy
def test_a_stopped_or_failed_run_keeps_its_work(show, make_session, model):
    screen, gate = show(make_session(FILES)), Gate()
    model.script(call("edit_file", **EDIT), say("Never.").held_by(gate), error(400, "Out of order."))
    screen.say("Go.")
    gate.wait_until_reached()
    button(screen.conversation, "Stop").click()
    expect(screen.conversation).to_contain_text("Run stopped")
    assert gate.hung_up.wait(30)

    screen.say("Again.")
    expect(screen.conversation.get_by_role("alert")).to_contain_text("Out of order.")
    screen.say("Once more.")
    screen.expect_finished()
    expect(screen.hunk("two")).to_be_visible()


@pytest.mark.lengthy
def test_a_dirty_checkout_is_offered_a_new_branch(show, make_session):
    session = make_session(FILES, checkout=True)
    origin, base = session.origin, session.origin.tip()
    (origin.path / "notes.txt").write_text("my own edit\n")
    session.change.stage("notes.txt", "two\n")
    screen = show(session)
    button(screen.review, "Accept").click()
    offer = screen.commit("Count on").get_by_role("button", name="Commit to countersign/")
    branch = offer.inner_text().removeprefix("Commit to ")
    offer.click()
    expect(screen.review).to_contain_text("Nothing to review")
    assert origin.read("notes.txt", branch) == b"two\n"
    assert origin.tip() == base
    assert (origin.path / "notes.txt").read_text() == "my own edit\n"


def test_markup_from_a_model_a_file_or_a_person_stays_text(page, show, make_session, model):
    markup = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"
    elsewhere, requested = f"{model.url}/carried-out.png", []
    page.on("request", lambda sent: requested.append(sent.url))
    model.script(
        call("write_file", path="<img src=y>.html", content=f"{markup}\n"),
        say(f"{markup}\n\n![chart]({elsewhere}) [press](javascript:window.ran=1)"),
    )
    screen = show(make_session(FILES))
    screen.say(markup)
    screen.expect_finished()
    screen.tool_call("Write").click()

    expect(screen.tool_call("Write")).to_contain_text(markup)
    expect(screen.replies).to_contain_text(markup)
    expect(screen.replies).to_contain_text("[image not loaded: chart] press")
    expect(screen.review.locator("ins:has([style*=syntax])")).to_have_text(markup)
    expect(page.get_by_role("main").locator("img, script, a[href^=javascript]")).to_have_count(0)
    assert page.evaluate("window.ran") is None
    assert elsewhere not in requested
