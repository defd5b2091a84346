import json

import pytest
from playwright.sync_api import expect

from tests.chat.slack import SIGNING_SECRET, TOKEN, Slack
from tests.e2e.browser.axe import expect_accessible_in_both_themes

pytestmark = pytest.mark.lengthy


@pytest.fixture
def slack():
    yield (started := Slack())
    started.close()


def test_an_admin_connects_slack_and_reads_its_deliveries(page, visit, owner, slack, make_origin):
    owner.connect(make_origin({"a.txt": "a\n"}), name="billing")
    visit("/settings/integrations?tab=chat")
    page.get_by_role("button", name="Add a chat app").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("radio", name="Feishu").click()
    expect(dialog.get_by_label("The bot's language")).to_have_value("zh-CN")
    expect(dialog.get_by_label("App ID")).to_be_visible()
    dialog.get_by_role("radio", name="Slack").click()
    dialog.get_by_label("The API's URL").fill(slack.settings["api_url"])
    dialog.get_by_label("Default repository").select_option(label="billing")
    dialog.get_by_role("button", name="Continue").click()

    setup = page.get_by_role("dialog", name="Set up Slack")
    manifest = json.loads(setup.get_by_role("figure", name="App manifest").locator("pre").inner_text())
    slack.attach(owner, owner.list("/api/chats")[0]["id"])
    assert manifest["settings"]["interactivity"]["request_url"] == owner.get(slack.path)["webhook_url"]
    setup.get_by_label("Bot token").fill(TOKEN)
    setup.get_by_label("Signing Secret").fill(SIGNING_SECRET)
    setup.get_by_role("button", name="Save the secrets").click()
    expect(setup.get_by_text("Saved. Go on")).to_be_visible()
    expect_accessible_in_both_themes(page)
    slack.scopes.remove("im:write")
    setup.get_by_role("button", name="Done").click()
    expect(page.get_by_text("It lacks im:write.")).to_be_visible()
    expect(page.get_by_text("Nothing has reached its request URL")).to_be_visible()
    assert owner.get(slack.path)["default_repo_id"]

    slack.verify()
    slack.say("USTRANGER", "Hello", private=True)
    slack.log()
    page.get_by_role("button", name="Deliveries").click()
    expect(dialog.get_by_role("listitem")).to_contain_text(["linked to no member", "was verified"])
    expect_accessible_in_both_themes(page)

    page.keyboard.press("Escape")
    page.get_by_role("button", name="Edit Slack").click()
    dialog.get_by_label("The API's URL").fill(slack.settings["api_url"] + "/")
    expect(dialog.get_by_label("Bot token")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Remove Slack").click()
    dialog.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No chat apps")).to_be_visible()
