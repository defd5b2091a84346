import pytest
from playwright.sync_api import expect

from audit.models import Record
from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, fill, go_to, log_in, navigation, row, submit
from tests.support.api import PASSWORD, Client
from tests.support.connection_test import pass_the_test
from tests.support.model import KEY


def test_a_wrong_password_is_named_and_the_right_one_returns_to_the_page(page, owner):
    page.goto("/settings/teams")
    log_in(page, owner.username, "not the password")
    expect(page.get_by_role("alert")).to_contain_text("not correct")
    expect(page.get_by_label("Username")).to_have_value(owner.username)
    log_in(page, owner.username, PASSWORD)
    expect(page.get_by_role("heading", name="Teams")).to_be_visible()


@pytest.mark.lengthy
def test_an_invited_person_joins_and_switches_tenants(page, visit, owner, make_tenant):
    guest = make_tenant()
    visit("/settings/members")
    button(page, "Add a member").click()
    link = submit(page, "Add member", {"Username": guest.username}).get_by_role("textbox", name="Invitation")
    url = link.input_value()
    button(page, "Done").click()
    button(page, f"Account: {owner.username}").click()
    page.get_by_role("menuitem", name="Log out").click()
    expect(button(page, "Log in")).to_be_visible()

    page.goto(url)
    fill(page, {"Your password": PASSWORD})
    button(page, "Accept invitation").click()
    button(page, f"Tenant: {owner.slug}").click()
    expect(navigation(page)).not_to_contain_text("Audit")
    page.get_by_role("menuitemradio", name=guest.slug).click()
    expect(button(page, f"Tenant: {guest.slug}")).to_be_visible()
    expect(navigation(page)).to_contain_text("Audit")


@pytest.mark.lengthy
def test_a_wrong_key_and_an_unreachable_repository_say_why(page, visit, owner, model):
    visit("/")
    button(page, "Add a model").click()
    submit(page, "Save and test", {"Base URL": model.url, "Model ID": "coder", "API key": "a-wrong-key-0123"})
    expect(row(page, "coder").get_by_role("alert")).to_contain_text("key")
    button(page, "Edit coder").click()
    model.script(pass_the_test, pass_the_test)
    submit(page, "Save and test", {"API key": KEY})
    expect(row(page, "coder")).to_contain_text("Connected.")

    button(page, "Connect a repository").click()
    submit(page, "Connect", {"Git URL or path": f"{model.url}/gone.git"})
    expect(row(page, "gone.git")).to_contain_text("Failed")
    expect(row(page, "gone.git").get_by_role("alert")).to_have_text(owner.list("/api/repos")[0]["message"])
    expect(button(page, "Start a session")).to_be_disabled()
    expect_accessible_in_both_themes(page)


@pytest.mark.lengthy
def test_rights_set_on_the_settings_pages_hold(page, visit, owner, make_origin, server):
    repo, bot = owner.connect(make_origin({"open.txt": "a", "vault/b.txt": "b"})), owner.add_bot("developer")
    name = bot.get("/api/me")["member"]["username"]
    visit("/settings/teams")
    button(page, "Create a team").click()
    page.get_by_label(name).check()
    expect(submit(page, "Save team", {"Name": "Robots"})).to_be_hidden()

    visit(f"/settings/repos/{repo}?tab=grants")
    button(page, "Add a grant").click()
    page.get_by_label("Member or team").select_option(label="Team Robots")
    expect(submit(page, "Grant")).to_be_hidden()
    page.get_by_role("link", name="Path rules").click()
    button(page, "Add a rule").click()
    expect(submit(page, "Save rule", {"Pattern": "vault/"})).to_be_hidden()
    expect(button(page, "Edit the rule for vault/")).to_be_in_viewport()

    go_to(page, "API tokens")
    button(page, "Create a token").click()
    page.get_by_label("Acts as").select_option(label=f"{name} (bot)")
    shown = submit(page, "Create token", {"Name": "nightly"}).get_by_role("textbox", name="Token")
    robot = Client(server, shown.input_value())
    assert [entry["path"] for entry in robot.list(f"/api/repos/{repo}/tree")] == ["open.txt"]
    button(page, "Done").click()
    button(page, "Revoke nightly").click()
    submit(page, "Revoke")
    expect(page.get_by_text("nightly")).to_have_count(0)
    robot.get("/api/me", expect=401)


def test_a_tampered_record_is_named(page, visit, owner):
    Record.objects.filter(tenant_id=owner.tenant_id, seq=2).update(detail='{"role":"viewer"}')
    visit("/audit")
    expect(page.get_by_role("alert")).to_contain_text("record 2 is bad")
    button(page, "Verify").click()
    expect(page.get_by_text("The chain is broken at record 2")).to_be_visible()
