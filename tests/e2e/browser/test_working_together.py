"""Plans, questions, subagents, goals and profiles, from the workbench."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import SessionScreen, button, fill, go_to, row, submit
from tests.support.model import Gate, call, calls, say

pytestmark = pytest.mark.lengthy


def test_from_a_profile_through_a_plan_and_a_question_to_a_goal_that_is_met(page, visit, make_session, model):
    make_session({"a.txt": "one\n"}, {"test": ["grep", "two", "a.txt"]})
    visit("/library?tab=profiles")
    button(page, "Add a profile").click()
    page.get_by_label("Mode", exact=True).select_option("plan")
    submit(page, "Save", {"Name": "Careful", "Instructions": "Plan first."})
    expect(row(page, "Careful")).to_contain_text("Plan only")
    expect_accessible_in_both_themes(page)

    go_to(page, "Sessions")
    button(page, "Profile: No profile").click()
    page.get_by_role("menuitemradio", name="Careful").click()
    expect(button(page, "Mode: Plan")).to_be_visible()
    model.script(call("ask_user", question="Which number?", choices=["Two", "Three"]))
    model.script(call("propose_plan", plan="1. Write **two**."))
    page.get_by_role("textbox", name="Prompt").fill("Count on.")
    button(page, "Start").click()
    screen = SessionScreen(page)
    expect(button(page, "Three")).to_be_visible()
    expect_accessible_in_both_themes(page)
    button(page, "Two").click()
    expect(page.get_by_role("article", name="Plan")).to_contain_text("Write two.")

    button(screen.conversation, "Goal").click()
    submit(page, "Set the goal", {"What must be true at the end": "It says two."})
    button(page, "Edit").click()
    fill(page.get_by_role("region", name="Approve the plan"), {"Plan": "1. Write two, by a subagent."})
    todos = [{"text": "Write it", "status": "doing"}, {"text": "Check it"}]
    model.script(calls(("update_todos", {"items": todos}), ("delegate", {"tasks": ["Edit a.txt"]})))
    model.script(call("write_file", path="a.txt", content="two\n"), say("Written.").held_by(gate := Gate()))
    model.script(say("Done."), say("It does.\nVERDICT: MET"))
    button(page, "Approve and build").click()
    expect(page.get_by_label("To-do list")).to_contain_text("0 of 2 doneWrite it")
    screen.conversation.locator("summary").filter(has_text="Edit a.txt").click()
    nested = page.get_by_role("region", name="Subagent: Edit a.txt")
    expect(nested).to_contain_text("Writea.txt")
    gate.open()
    expect(nested).to_contain_text("Written.")
    expect(page.get_by_role("article", name="The goal is met")).to_contain_text("test passed")
    expect(screen.hunk("two")).to_be_visible()
    assert "by a subagent" in model.everything_sent
    expect_accessible_in_both_themes(page)
