"""Single sign-on, the second factor and a reset, as a person meets them."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, fill, log_in, submit
from tests.support.api import PASSWORD, Client
from tests.support.authenticator import code


def sign_in(page, subject):
    fill(page, {"Who": subject})
    button(page, "Sign in").click()


@pytest.mark.lengthy
def test_an_owner_sets_up_single_sign_on_and_requires_it(page, visit, new_page, page_of, owner, provider):
    client = Client(provider.issuer).post("/reg", {"redirect_uris": [owner.get("/api/sso")["redirect_uri"]]})
    visit("/settings/sso")
    fill(page, {"Issuer": provider.issuer, "Client ID": client["client_id"], "Client secret": client["client_secret"]})
    button(page, "Map a group").click()
    fill(page, {"Group at the provider": "engineering"})
    page.get_by_label("Role that it gives").select_option("developer")
    button(page, "Save").click()
    button(page, "Link and try it").click()
    sign_in(page, "the owner")
    button(page, "Require single sign-on").click()
    expect(submit(page, "Require single sign-on")).to_be_hidden()
    expect(page.get_by_text("Single sign-on is required")).to_be_visible()
    expect_accessible_in_both_themes(page)
    expect(button(page_of(owner), "Continue with single sign-on")).to_be_visible()

    provider.people["1"] = {"preferred_username": "ada", "groups": ["engineering"]}
    provider.publish()
    for subject in ("2", "1"):
        visitor = new_page()
        visitor.goto(f"/sso?tenant={owner.slug}")
        button(visitor, "Continue").click()
        sign_in(visitor, subject)
        if subject == "2":
            expect(visitor.get_by_role("alert")).to_contain_text("None of your groups")
    expect(button(visitor, "Account: ada")).to_be_visible()


@pytest.mark.lengthy
def test_a_person_with_a_second_factor_is_sent_a_reset_link_and_logs_in(page, visit, page_of, owner, make_origin):
    person = owner.add_person("developer", owner.connect(make_origin({"a": ""})), "read")
    theirs = page_of(person)
    theirs.goto("/settings/account")
    button(theirs, "Set up an app").click()
    dialog = submit(theirs, "Continue", {"Your password": PASSWORD})
    secret = dialog.locator("pre").inner_text()
    expect_accessible_in_both_themes(theirs)
    submit(theirs, "Turn on", {"The code that your app shows": code(secret)})
    recovery = theirs.get_by_role("dialog", name="Keep these recovery codes").locator("pre").inner_text().split()

    visit("/settings/members")
    button(page, f"Reset the password of {person.username}").click()
    theirs.goto(page.get_by_label("Reset link").input_value())
    fill(theirs, {"New password": "a fresh long passphrase"})
    button(theirs, "Set password").click()
    expect(theirs.get_by_text("Your password is set")).to_be_visible()
    theirs.get_by_role("link", name="Go to the login page").click()
    log_in(theirs, person.username, "a fresh long passphrase")
    fill(theirs, {"Code": recovery[0]})
    expect_accessible_in_both_themes(theirs)
    button(theirs, "Log in").click()
    expect(button(theirs, f"Account: {person.username}")).to_be_visible()
