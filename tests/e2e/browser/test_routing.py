import re

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import SessionScreen, button, fill, row, submit
from tests.support.model import Gate, Reply, call, chunk, ending, error, say

pytestmark = pytest.mark.lengthy


def test_a_route_is_made_chosen_and_seen_to_fall_back(page, visit, owner, model, make_origin):
    owner.add_model(model, name="Rack", model="rack", context_window=32_000)
    owner.add_model(model, name="Cloud", model="cloud")
    repo = owner.connect(make_origin({"a.txt": "one\n" * 900}))
    visit("/settings/models")
    button(page, "Add a route").click()
    fill(dialog := page.get_by_role("dialog"), {"Name": "Everyday"})
    for name in ("Rack", "Cloud"):
        dialog.get_by_role("checkbox", name=name).check()
    button(dialog, "Try Cloud earlier").click()
    expect_accessible_in_both_themes(page)
    submit(page, "Save")
    expect(row(page, "Everyday")).to_contain_text("Cloud → Rack")

    loaded, listening, gate = Gate(), Gate(), Gate()
    thinking = [listening, chunk(reasoning_content="The file is short."), gate, chunk(content="It is all ones.")]
    reading = call("read_file", path="a.txt").held_by(loaded)
    model.script(error(503), error(401), reading, Reply([*thinking, *ending("stop")]))
    visit("/")
    for picker, choice in (("Model:", "Everyday"), ("Reasoning effort:", "Medium")):
        page.get_by_role("button", name=picker).click()
        page.get_by_role("menuitemradio", name=choice).click()
    page.get_by_role("textbox", name="Prompt").fill("What is in it?")
    button(page, "Start").click()
    screen = SessionScreen(page)
    for news in ("Cloud failed, and is tried again", "Cloud failed, so the run goes on with Rack."):
        expect(screen.conversation).to_contain_text(news)
    loaded.open()
    expect(screen.tool_call("a.txt")).to_be_visible()  # by the socket, and deltas reach only one that is open
    listening.open()
    expect(screen.conversation).to_contain_text("The file is short.")
    expect_accessible_in_both_themes(page)
    gate.open()
    screen.expect_finished()
    screen.tool_call("Reasoning").click()
    expect(screen.tool_call("Reasoning")).to_contain_text("The file is short.")
    assert (model.requests[-1]["model"], model.requests[-1]["reasoning_effort"]) == ("rack", "medium")

    model.script(say("Nothing is left to do."))
    page.get_by_role("button", name="% of context").click()
    expect_accessible_in_both_themes(page)
    submit(page, "Compact")
    screen.tool_call("Compacted from").click()
    expect(screen.tool_call("Compacted from")).to_contain_text("Nothing is left to do.")
    expect_accessible_in_both_themes(page)

    model.script(error(429, headers={"Retry-After": "59"}))
    screen.say("Again.")
    expect(screen.conversation).to_contain_text(re.compile(r"Trying again in ([1-4]?\d|5[0-8]) s…"))
    button(screen.conversation, "Stop").click()
    expect(screen.conversation).to_contain_text("Run stopped")

    owner.put(f"/api/repos/{repo}/models", {"model_ids": []})
    page.reload()
    expect(screen.conversation).to_contain_text("may not be sent to any model")
    screen.conversation.get_by_role("link", name="Allowed models").click()
    expect(page.get_by_text("With no chat model allowed")).to_be_visible()
    page.get_by_role("checkbox", name="Rack").check()
    button(page, "Save").click()
    expect(page.get_by_text("Saved")).to_be_visible()
    expect_accessible_in_both_themes(page)
    visit("/")
    page.get_by_role("button", name="Model:").click()
    expect(page.get_by_role("menuitemradio", name="Cloud")).to_be_disabled()
    expect_accessible_in_both_themes(page)
