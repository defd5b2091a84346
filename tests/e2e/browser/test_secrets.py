"""Findings, flags and a waiver, in review and in the commit dialog."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, fill, submit
from tests.support.made_up import github_token


@pytest.mark.lengthy
def test_a_new_secret_in_a_workflow_is_shown_waived_and_committed(page, show, make_session, owner):
    session = make_session({"a.txt": "a\n"})
    session.change.stage(".github/workflows/test.yml", f"env:\n  TOKEN: {github_token()}\n")
    screen = show(session)
    hunk = screen.hunk("TOKEN")
    expect(hunk).to_contain_text("New secret")
    expect(hunk).to_contain_text("CI workflow")
    expect(screen.review).to_contain_text("1 new secret cannot be committed without a waiver.")
    button(hunk, "Accept").click()

    dialog = screen.commit("Add the workflow")
    expect(dialog.get_by_role("alert")).to_contain_text("add a secret, in .github/workflows/test.yml:2")
    expect(dialog).to_contain_text("CI workflow")
    expect_accessible_in_both_themes(page)
    button(dialog, "Waive…").click()
    fill(page, {"Why it may be committed": "It is revoked."})
    button(page, "Waive").click()
    expect(dialog).to_contain_text(f"Waived by {owner.username}: It is revoked.")
    submit(page, "Commit")
    expect(dialog).to_be_hidden()
    assert session.origin.changed() == [".github/workflows/test.yml"]
