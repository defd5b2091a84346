import re

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import submit
from tests.support.model import call, say

pytestmark = pytest.mark.lengthy


def choose(page, shown, item):
    """From the menu of the step that shows this."""
    shown.locator("xpath=ancestor::div[span/button][1]/span/button").click()
    page.get_by_role("menuitem", name=item).click()


def test_a_prompt_is_edited_a_step_is_forked_and_the_two_are_compared(page, show, make_session, model):
    session = make_session({"greeting.txt": "hello\n"})
    for prompt, word in (("In French", "bonjour"), ("In Dutch", "hallo")):
        model.script(call("write_file", path="greeting.txt", content=f"{word}\n"), say(f"It says {word}."))
        session.run(prompt)
    screen = show(session)
    prompts = screen.conversation.get_by_role("article", name="Prompt")

    model.script(call("write_file", path="other.txt", content="ciao\n"), say("It says ciao."))
    choose(page, prompts.last, "Edit and run again")
    expect(page.get_by_role("dialog").get_by_label("Prompt")).to_have_value("In Dutch")
    expect_accessible_in_both_themes(page)
    submit(page, "Run again", {"Prompt": "In Italian"})
    expect(screen.replies).to_have_text(["It says bonjour.", "It says ciao."])
    expect(screen.hunk("bonjour")).to_be_visible()
    screen.conversation.get_by_text("Rewound to here, with 1 file").click()
    left = page.get_by_role("region", name="Rewound steps")
    expect(left).to_contain_text("It says hallo.")
    expect_accessible_in_both_themes(page)

    choose(page, left.get_by_role("article", name="Agent"), "Fork from here")
    expect(screen.conversation.get_by_text("Forked here from")).to_be_visible()
    expect(screen.hunk("hallo")).to_be_visible()
    page.get_by_role("link", name="Compare the two").click()
    for side, text in (("Side A", "In Dutch"), ("Side B", "In Italian")):
        expect(page.get_by_role("region", name=side).get_by_role("article", name="Prompt")).to_have_text([text])
    expect(page.get_by_role("region", name="From A's files")).to_contain_text(re.compile(r"-hallo\s*\+bonjour"))
    expect_accessible_in_both_themes(page)

    page.get_by_role("region", name="Side B").get_by_role("heading").get_by_role("link").click()
    expect(screen.conversation.get_by_text("Rewound to here")).to_be_visible()
    choose(page, prompts.first, "Rewind to before this")
    submit(page, "Rewind")
    expect(prompts).to_have_count(0)
    expect(screen.box).to_have_value("In French")
