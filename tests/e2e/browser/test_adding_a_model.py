"""From a preset to a working model."""

import pytest
from playwright.sync_api import expect

from agents.routing import health
from tenants.scoping import tenant_scope
from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, fill, row
from tests.support.connection_test import pass_the_test
from tests.support.model import KEY, say


@pytest.mark.lengthy
def test_a_model_is_picked_from_a_list_tested_and_saved(page, visit, owner, model):
    model.models, model.otherwise = [{"id": "gpt-4o-mini"}, {"id": "gpt-4o"}, {"id": "<b>house</b>"}], pass_the_test
    visit("/settings/models")
    button(page, "Add a model").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("radio", name="OpenAI", exact=True).check()
    expect(dialog.get_by_label("Base URL")).to_have_value("https://api.openai.com/v1")
    fill(dialog, {"Base URL": model.url, "API key": KEY})
    dialog.get_by_label("API", exact=True).select_option("Chat Completions")
    expect(dialog.get_by_label("Base URL")).to_have_value(model.url)

    button(dialog, "List models").click()
    expect(dialog.get_by_role("option", name="<b>house</b>")).to_contain_text("price unknown")
    expect_accessible_in_both_themes(page)
    page.keyboard.type("4o")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(dialog.get_by_label("Model ID")).to_have_value("gpt-4o")
    expect(dialog).to_contain_text("128K window · $2.50 in, $10 out")

    dialog.get_by_text("Limits and prices").click()
    fill(dialog, {"Context window, in tokens": "100k", "Input price": "free", "Output price": "$12"})
    dialog.get_by_text("Limits and prices").click()
    button(dialog, "Test").click()
    expect(dialog.get_by_role("alert")).to_have_text("Input price: A valid number is required.")
    dialog.get_by_label("Input price").fill("2")  # its fold has opened

    model.script(say("I would rather not."))
    button(dialog, "Test").click()
    expect(dialog.get_by_role("alert")).to_contain_text("The model called no tool")
    dialog.get_by_text("Headers, proxy and certificate").click()
    button(dialog, "Add a header").click()
    fill(dialog, {"Name of header 1": "X-Team", "Value of header 1": "platform"})
    button(dialog, "Test").click()
    expect(dialog).to_contain_text("It read the tool's result.")
    expect(button(dialog, "Save")).to_be_in_viewport()
    expect_accessible_in_both_themes(page)
    assert (owner.list("/api/models"), model.headers[-1]["X-Team"]) == ([], "platform")
    button(dialog, "Save").click()
    expect(row(page, "gpt-4o")).to_contain_text("no recent calls")
    [saved] = owner.list("/api/models")
    assert (saved["context_window"], saved["prices"]["output"]) == (100_000, "12")
    assert (saved["preset"], saved["prices"]["cache_read"], saved["header_names"]) == (
        "openai-chat",
        "1.25",
        ["X-Team"],
    )

    with tenant_scope(owner.tenant_id):
        health.rest(saved["id"], "model_billing", 300)
    page.reload()
    expect(row(page, "gpt-4o")).to_contain_text("Resting until")
    button(row(page, "gpt-4o"), "Test").click()
    expect(row(page, "gpt-4o")).to_contain_text("100% of 2 calls answered")
    expect(row(page, "gpt-4o")).not_to_contain_text("Resting")
