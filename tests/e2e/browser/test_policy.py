import pytest
from playwright.sync_api import expect

from tests.changes.steps import write
from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button
from tests.policy.steps import add_rule, command
from tests.support.model import calls


@pytest.mark.lengthy
def test_an_admin_sets_the_matrix_tries_a_rule_and_adds_a_hook(page, visit, owner):
    visit("/settings/policy")
    page.get_by_label("delete_file, Developer").select_option("Ask")
    button(page, "Add a rule").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Calls of").select_option("write_file")
    button(dialog, "Add a condition").click()
    dialog.get_by_label("Value").fill(".github/**")
    expect(dialog.get_by_role("status")).to_contain_text("This rule does not match the call.")
    dialog.get_by_label("Arguments").fill('{"path": ".github/ci.yml", "content": ""}')
    expect(dialog.get_by_role("status")).to_contain_text("DenyThis rule decides the call.")
    expect_accessible_in_both_themes(page)
    button(dialog, "Save rule").click()
    expect(page.get_by_role("listitem")).to_contain_text("write_file · path matches the glob .github/**")

    button(page, "Add a hook").click()
    dialog.get_by_label("Name").fill("scanner")
    dialog.get_by_role("radio", name="Sandboxed command").click()
    dialog.get_by_label("Command", exact=True).fill("sh -c 'echo Not now.; exit 1'")
    button(dialog, "Save hook").click()
    button(page, "Test").click()
    expect(page.get_by_text("Not now.", exact=True)).to_be_visible()
    expect_accessible_in_both_themes(page)
    assert owner.get("/api/policy")["matrix"]["developer"]["delete_file"] == "ask"


@pytest.mark.lengthy
def test_a_call_is_edited_and_approved_in_its_session_and_denied_from_the_inbox(page, show, owner, make_session, model):
    session = make_session({"a": ""}, {"say": ["echo"]})
    add_rule(owner, "ask", reason="We look first.")
    model.script(calls(command("say", "safe\u202e"), write("b", "<b>text</b>")))
    screen = show(session)
    session.start()
    card = page.get_by_role("region", name="Approval", exact=True)
    expect(card).to_contain_text('echo "safeU+202E"')
    expect_accessible_in_both_themes(page)
    button(card, "Edit").click()
    card.get_by_label("Arguments").fill('{"name": "other"}')
    button(card, "Approve").click()
    expect(card.get_by_role("alert")).to_contain_text("is not one of the repository's commands")
    card.get_by_label("Arguments").fill('{"name": "say", "args": ["edited"]}')
    button(card, "Approve").click()
    expect(screen.conversation.get_by_text("edited and approved the call")).to_be_visible()

    expect(card).to_contain_text("<b>text</b>")
    expect(page.get_by_role("navigation").get_by_role("link", name="Approvals 1")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("header").get_by_role("link", name="Approvals 1").click()
    expect(page.get_by_role("heading", name="Approvals")).to_be_visible()
    card.get_by_label("A word for the agent").fill("Not that.")
    button(card, "Deny").click()
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    session.wait(owner.get(session.path)["last_run"]["id"])
    assert [result.rpartition("\n")[2][-9:] for result in model.tool_results] == ["edited", "Not that."]
