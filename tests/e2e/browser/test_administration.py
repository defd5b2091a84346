"""Each settings screen, by its effect on the API."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tenants.models import Member
from tenants.scoping import tenant_scope
from tests.e2e.browser.screens import button, fill, row, submit
from tests.support.api import unique


def open_tab(page, name):
    page.get_by_role("navigation", name="Repository settings").get_by_role("link", name=name).click()


@pytest.mark.lengthy
def test_an_invitation_is_renewed_and_its_member_changed_and_removed(page, visit, owner):
    name = unique("guest")
    invited = owner.post("/api/members", {"username": name, "role": "viewer"})
    with tenant_scope(owner.tenant_id):
        Member.objects.filter(pk=invited["id"]).update(invited_at=timezone.now() - timedelta(days=8))
    visit("/settings/members")
    expect(row(page, name)).to_contain_text("Invitation expired")
    button(page, "New link").click()
    token = page.get_by_role("textbox", name="Invitation link").input_value().partition("#")[2]
    assert owner.post("/api/invitations/preview", {"token": token})["username"] == name
    button(page, "Done").click()
    expect(row(page, name)).to_contain_text("The link works until")

    with page.expect_response(f"**/api/members/{invited['id']}"):
        page.get_by_label(f"Role of {name}").select_option("auditor")
    assert owner.get(f"/api/members/{invited['id']}")["role"] == "auditor"
    button(page, f"Remove {name}").click()
    expect(submit(page, "Remove")).to_be_hidden()
    assert [member["username"] for member in owner.list("/api/members")] == [owner.username]


@pytest.mark.lengthy
def test_stepping_down_asks_first_and_the_last_owner_is_told_why_not(page, visit, owner):
    visit("/settings/members")
    page.get_by_label(f"Role of {owner.username}").select_option("viewer")
    expect(submit(page, "Change role").get_by_role("alert")).to_contain_text("owner")
    button(page, "Cancel").click()
    expect(page.get_by_label(f"Role of {owner.username}")).to_have_value("owner")


@pytest.mark.lengthy
def test_a_team_is_edited_and_removed(page, visit, owner):
    owner.post("/api/teams", {"name": "Web"})
    visit("/settings/teams")
    button(page, "Edit Web").click()
    page.get_by_role("checkbox", name=owner.username).check()
    expect(submit(page, "Save team", {"Name": "Platform"})).to_be_hidden()
    assert [(team["name"], team["member_ids"]) for team in owner.list("/api/teams")] == [("Platform", [owner.id])]
    button(page, "Remove Platform").click()
    submit(page, "Remove")
    expect(page.get_by_text("No teams yet")).to_be_visible()


@pytest.mark.lengthy
def test_a_model_is_made_the_default_and_another_removed(page, visit, owner, model):
    for name in ("first", "second"):
        owner.add_model(model, name=name)
    visit("/settings/models")
    button(row(page, "second"), "Make default").click()
    expect(row(page, "second").get_by_text("Default", exact=True)).to_be_visible()
    button(page, "Remove first").click()
    expect(submit(page, "Remove")).to_be_hidden()
    assert [(each["name"], each["is_default"]) for each in owner.list("/api/models")] == [("second", True)]


@pytest.mark.lengthy
def test_a_repository_is_renamed_and_disconnected(page, visit, owner, make_origin):
    visit(f"/settings/repos/{owner.connect(make_origin())}")
    fill(page, {"Name": "billing"})
    button(page, "Save").click()
    expect(page.get_by_role("heading", name="billing")).to_be_visible()
    button(page, "Disconnect").click()
    submit(page, "Disconnect")
    expect(page.get_by_text("No repositories yet")).to_be_visible()


@pytest.mark.lengthy
def test_a_grant_is_changed_in_place_and_revoked(page, visit, owner, make_origin):
    repo = owner.connect(make_origin())
    bot = owner.add_bot("developer", repo, "read")
    visit(f"/settings/repos/{repo}?tab=grants")
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_label("Level of").select_option("commit")
    assert bot.get(f"/api/repos/{repo}")["level"] == "commit"
    expect(page.get_by_label("Level of")).to_have_value("commit")
    page.get_by_role("button", name="Revoke the grant").click()
    expect(submit(page, "Revoke")).to_be_hidden()
    bot.get(f"/api/repos/{repo}", expect=403)


@pytest.mark.lengthy
def test_commands_and_commit_rules_are_set_and_stay_in_step(page, visit, owner, make_origin):
    repo = owner.connect(make_origin())
    route = f"/api/repos/{repo}"
    visit(f"/settings/repos/{repo}?tab=commands")
    button(page, "Add a command").click()
    owner.patch(route, {"commands": {"lint": ["ruff"]}})  # a colleague's edit, which the page has not seen
    dialog = submit(page, "Save command", {"Name": "test", "Command line": "make && make check"})
    expect(dialog.get_by_role("alert")).to_contain_text("No shell runs it")
    expect(submit(page, "Save command", {"Command line": "sh -c 'make check'"})).to_be_hidden()
    assert owner.get(route)["commands"] == {"lint": ["ruff"], "test": ["sh", "-c", "make check"]}

    open_tab(page, "Commit rules")
    page.get_by_role("checkbox", name="test").check()
    page.get_by_role("checkbox", name="Someone other").check()
    branches = page.get_by_label("Protected branches")
    branches.fill("main\nrefs/heads/next")
    button(page, "Save").click()
    expect(branches).to_have_attribute("aria-invalid", "true")
    branches.fill("main\n\n release/* ")
    button(page, "Save").click()
    expect(page.get_by_text("Saved")).to_be_visible()

    open_tab(page, "Commands")
    button(page, "Edit test").click()
    expect(submit(page, "Save command", {"Name": "unit"})).to_be_hidden()
    expect(row(page, "unit")).to_contain_text("Required check")
    saved = owner.get(route)
    assert (saved["required_checks"], saved["require_second_person"]) == (["unit"], True)
    assert saved["protected_branches"] == ["main", "release/*"]


@pytest.mark.lengthy
def test_a_rule_is_previewed_as_a_member_before_and_after_it_is_saved(page, visit, owner, make_origin):
    repo = owner.connect(make_origin({"src/app.py": "a", "src/billing/rates.py": "b", ".env": "c"}))
    bot = owner.add_bot("developer", repo, "propose")
    visit(f"/settings/repos/{repo}?tab=rules")
    button(page, "Add a rule").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="src").click()
    billing = dialog.get_by_role("button", name="billing")
    expect(billing).to_contain_text("Can edit")
    fill(dialog, {"Pattern": "src/billing/"})
    dialog.get_by_label("Binds").select_option(label="Developers")
    expect(dialog.get_by_label("View as")).to_have_value(bot.id)
    expect(billing).to_contain_text("Deny read src/billing/ · This draft")
    expect(dialog.get_by_role("button", name="src").first).to_contain_text("Sees 1 of 2")
    bot.get(f"/api/repos/{repo}/file", path="src/billing/rates.py")
    expect(submit(page, "Save rule")).to_be_hidden()
    bot.get(f"/api/repos/{repo}/file", path="src/billing/rates.py", expect=403)

    preview = page.get_by_role("region", name="Preview")
    files = preview.get_by_role("region", name="Files")
    files.get_by_role("button", name="src").press("Enter")
    expect(files.get_by_role("button", name="billing")).to_contain_text("Deny read src/billing/ · Developers")
    expect(files).not_to_contain_text(".env")
    fill(preview, {"Check a path": ".env"})
    expect(preview.get_by_role("status").first).to_contain_text("Deny read .env · Everyone")
    preview.get_by_label("View as").select_option(owner.id)
    expect(files.get_by_role("button", name="billing")).to_contain_text("Can edit")

    preview.get_by_label("View as").select_option(bot.id)
    expect(files.get_by_role("button", name="billing")).to_contain_text("Hidden")
    button(page, "Remove the rule for src/billing/").click()
    submit(page, "Remove")
    expect(files.get_by_role("button", name="billing")).to_contain_text("Can edit")
