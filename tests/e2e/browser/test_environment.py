"""A repository's setup, and the mark on a command that stages its changes."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, fill, row, submit


@pytest.mark.lengthy
def test_an_admin_gives_a_setup_builds_it_and_marks_a_formatter(page, visit, owner, make_origin):
    repo = owner.connect(make_origin({"deps.lock": "left-pad\n"}), commands={"format": ["true"]})
    visit(f"/settings/repos/{repo}?tab=environment")
    fill(page, {"Setup command": "cat deps.lock", "Lock files": "*.lock", "Hosts": "http://127.0.0.1"})
    button(page, "Save").click()
    expect(page.get_by_label("Hosts", exact=True)).to_have_attribute("aria-invalid", "true")
    fill(page, {"Hosts": ""})
    button(page, "Save").click()
    button(page, "Build afresh").click()
    expect(row(page, "Passed")).to_contain_text("left-pad")
    expect_accessible_in_both_themes(page)

    page.get_by_role("link", name="Commands").click()
    button(page, "Edit format").click()
    page.get_by_label("Stage them when an agent runs it").check()
    submit(page, "Save command")
    expect(row(page, "format")).to_contain_text("Stages changes")
    assert owner.get(f"/api/repos/{repo}")["staging_commands"] == ["format"]
