"""A form keeps what was typed through an expired login, a conflict and a lost connection."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, go_to_setting, log_in, submit
from tests.support.api import PASSWORD

pytestmark = pytest.mark.lengthy


def team_names(client):
    return [team["name"] for team in client.list("/api/teams")]


@pytest.fixture
def form(page, visit):
    visit("/settings/teams")
    button(page, "Create a team").click()
    dialog = page.get_by_role("dialog", name="Create a team")
    dialog.get_by_label("Name").fill("Half typed")
    return dialog


def expire(page, form):
    page.context.clear_cookies()
    button(form, "Save team").click()
    return page.get_by_role("dialog", name="Your login has expired")


def test_an_expired_login_is_renewed_over_the_form(page, form, owner):
    again = expire(page, form)
    expect(again.get_by_label("Password")).to_be_focused()
    expect_accessible_in_both_themes(page)
    page.keyboard.press("Escape")
    log_in(again, owner.username, "not the password")
    expect(again.get_by_role("alert")).to_contain_text("not correct")
    log_in(again, owner.username, PASSWORD)
    expect(form.get_by_role("alert")).to_contain_text("Try again")
    expect(submit(page, "Save team")).to_be_hidden()
    assert team_names(owner) == ["Half typed"]


def test_the_form_goes_to_the_tenant_that_it_was_typed_in(page, visit, owner, make_tenant):
    other = make_tenant()
    link = other.post("/api/members", {"username": owner.username, "role": "admin"})["invitation_url"]
    visit(link)
    page.get_by_label("Your password").fill(PASSWORD)
    button(page, "Accept invitation").click()
    go_to_setting(page, "Teams")
    button(page, "Create a team").click()
    form = page.get_by_role("dialog", name="Create a team")
    form.get_by_label("Name").fill("Half typed")
    log_in(expire(page, form), owner.username, PASSWORD)
    button(form, "Save team").click()
    expect(form).to_be_hidden()
    assert (team_names(owner), team_names(other)) == ([], ["Half typed"])


def test_someone_else_who_logs_in_starts_afresh(page, form, make_tenant):
    other = make_tenant()
    log_in(expire(page, form), other.username, PASSWORD)
    expect(button(page, f"Tenant: {other.slug}")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_lost_connection_and_a_conflict_say_how_to_go_on(page, form, owner):
    page.context.set_offline(True)
    expect(submit(page, "Save team").get_by_role("alert")).to_contain_text("Check your connection")
    page.context.set_offline(False)
    owner.post("/api/teams", {"name": "Half typed"})
    expect(submit(page, "Save team").get_by_role("alert")).to_contain_text("exists already")
    expect(form.get_by_label("Name")).to_have_value("Half typed")
