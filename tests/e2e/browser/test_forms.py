"""Saving a form changes only what was edited, and happens once."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.screens import button, fill, submit
from tests.mcp_tools.steps import Connected
from tests.policy.steps import add_rule
from tests.support.mcp_server import serving, tool

pytestmark = pytest.mark.lengthy


def hold(page, pattern):
    """These requests get no answer."""
    page.route(pattern, lambda route: None)


def test_a_rule_for_a_tool_that_has_gone_is_not_widened_to_all(page, visit, owner):
    with serving(tool("find", "Finds tickets.")) as remote:
        desk = Connected(owner, url=remote.url)
        add_rule(owner, "allow", tool="mcp__desk__find")
        owner.delete(desk.path)
    visit("/settings/policy")
    button(page, "Edit the rule for mcp__desk__find").click()
    dialog = submit(page, "Save rule", {"Reason": "It only reads."})
    expect(dialog.get_by_role("alert")).to_contain_text("There is no tool mcp__desk__find")
    assert [rule["tool"] for rule in owner.list("/api/policy/rules")] == ["mcp__desk__find"]


def test_groups_keep_their_teams_while_those_have_not_loaded(page, visit, owner, provider):
    team = owner.post("/api/teams", {"name": "Core"})["id"]
    mappings = [{"group": "engineering", "role": "developer", "team_id": team}]
    client = {"issuer": provider.issuer, "client_id": "old", "client_secret": "quiet-orchard-lantern"}
    owner.put("/api/sso/provider", {**client, "mappings": mappings})
    hold(page, "**/api/teams?*")
    visit("/settings/sso")
    fill(page, {"Claim that holds the groups": "roles"})
    with page.expect_response("**/api/sso/provider"):
        button(page, "Save").click()
    saved = owner.get("/api/sso")["provider"]
    assert (saved["groups_claim"], saved["mappings"]) == ("roles", mappings)


def test_a_profile_keeps_its_model_while_the_models_have_not_loaded(page, visit, owner, model):
    chosen = owner.add_model(model)
    owner.post("/api/agent/profiles", {"name": "Reader", "model_id": chosen})
    hold(page, "**/api/models?*")
    visit("/library?tab=profiles")
    button(page, "Edit Reader").click()
    expect(submit(page, "Save", {"Description": "Only reads."})).to_be_hidden()
    (saved,) = owner.list("/api/agent/profiles")
    assert (saved["description"], saved["model_id"]) == ("Only reads.", chosen)


def test_the_send_key_does_not_commit_again_while_a_commit_is_under_way(page, show, make_session):
    session = make_session({"a.txt": "one\n"})
    session.change.stage("a.txt", "two\n")
    session.change.decide(session.change.hunks(), "accepted")
    button(show(session).review, "Commit…").click()
    message = page.get_by_label("Commit message")
    expect(message).to_be_focused()
    hold(page, "**/commit")
    page.evaluate("addEventListener('submit', () => window.submits = (window.submits ?? 0) + 1, true)")
    message.press("Control+Enter")
    expect(button(page.get_by_role("dialog"), "Commit")).to_be_disabled()
    message.press("Control+Enter")
    assert page.evaluate("window.submits") == 1
