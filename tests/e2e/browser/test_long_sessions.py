"""Finding one's way in a session: the trace, links to a step, and history that is drawn in parts."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import SessionScreen, button
from tests.support.model import call, calls, say

pytestmark = pytest.mark.lengthy

FILES = {f"part_{number:03}.txt": f"{number}\n" for number in range(150)}


@pytest.fixture
def long_session(make_session, model):
    session, reads = make_session(FILES), [("read_file", {"path": path}) for path in FILES]
    model.script(*(calls(*reads[start : start + 10]) for start in range(0, len(reads), 10)), say("All read."))
    session.run("Read them all.")
    return session


def test_earlier_steps_are_added_without_moving_the_reader(show, long_session):
    screen = show(long_session)
    expect(screen.replies).to_be_in_viewport()
    expect(screen.tool_call("part_000")).to_have_count(0)
    earlier = screen.conversation.get_by_role("button", name="Show earlier steps")
    earlier.scroll_into_view_if_needed()
    reading = screen.tool_call("part_118")
    before = reading.bounding_box()["y"]
    earlier.click()
    expect(screen.tool_call("part_000")).to_have_count(1)
    assert reading.bounding_box()["y"] == pytest.approx(before, abs=2)


@pytest.mark.parametrize("arrives", [True, False])
def test_the_latest_steps_show_first_and_no_total_until_the_rest_is_read(page, show, long_session, arrives):
    held = []
    page.route("**/events?after=*", lambda route: held.append(route))
    with page.expect_request("**/events?after=*"):
        screen = show(long_session)
    expect(screen.replies).to_be_in_viewport()
    expect(page.get_by_role("main").get_by_text("tokens")).to_have_count(1)  # the run's own, from its last event
    expect(button(screen.conversation, "Loading the conversation…")).to_be_disabled()

    held[0].continue_() if arrives else held[0].abort()  # then the socket replays it
    expect(page.get_by_role("main").get_by_text("1.8K tokens")).to_have_count(2)
    expect(screen.replies).to_have_count(1)
    expect(screen.replies).to_be_in_viewport()


@pytest.mark.parametrize("width", [1440, 390])
def test_a_link_to_a_step_shows_and_marks_it(page, visit, long_session, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(f"/sessions/{long_session.id}?tab=changes&step={long_session.events('tool_result')[60]['seq']}")
    screen, marked = SessionScreen(page), page.locator("[aria-current=step]")
    expect(marked).to_contain_text("part_060.txt")
    expect(marked).to_be_in_viewport()
    expect(marked).to_be_focused()
    expect_accessible_in_both_themes(page)
    button(screen.conversation, "Jump to latest").click()
    expect(screen.replies).to_be_in_viewport()


def test_the_trace_follows_a_run_and_leads_to_its_steps(page, show, make_session, model):
    model.script(call("read_file", path="part_000.txt"), call("read_file", path=".env"), say("Read."))
    screen = show(make_session(FILES))
    page.get_by_role("tab", name="Trace").click()
    expect(screen.review).to_contain_text("Nothing to trace yet")
    screen.say("Go.")
    screen.expect_finished()

    took = r"<?[\d.]+m?s"
    reply = rf"model-\w{{8}}{took}110\$0\.000[45]"
    rows = [rf"Go\.{took}330\$0\.001[34]", reply, rf"Readpart_000\.txt{took}", reply, rf"Read\.envDenied{took}", reply]
    steps = page.get_by_role("list", name="Timeline").get_by_role("link")
    expect(steps).to_have_text([re.compile(f"^{row}$") for row in rows])
    expect(screen.review).to_contain_text(re.compile(rf"Model{took}3 callsTools{took}2 callsTokens330"))
    steps.nth(4).click()
    expect(page.locator("[aria-current=step]")).to_contain_text(".env")
    expect_accessible_in_both_themes(page)
