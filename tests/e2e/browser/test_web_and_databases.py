import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, submit
from tests.support.api import unique
from tests.support.site import page as served
from tests.support.site import serving

pytestmark = pytest.mark.lengthy


def test_an_admin_lists_a_domain_and_learns_what_is_wrong_with_the_search(page, visit):
    def try_out(label, text):
        page.get_by_role("textbox", name=label).fill(text)
        button(page.get_by_role("form", name=label), "Test").click()

    with serving() as site:
        site.pages = {"/": served("<h1>Carts</h1>", "text/html"), "/search": served("", status=403)}
        visit("/settings/connections?tab=web")
        button(page, "Edit the domains").click()
        expect(submit(page, "Save", {"Domains": "*"}).get_by_role("alert")).to_contain_text("is not a host")
        expect_accessible_in_both_themes(page)
        submit(page, "Save", {"Domains": site.host})
        try_out("A URL to try", site.url)
        expect(page.get_by_role("figure")).to_contain_text("# Carts")
        button(page, "Set up search").click()
        submit(page, "Save", {"URL": site.url})
        try_out("A query to try", "carts")
        expect(page.get_by_role("alert")).to_contain_text("Add json to search.formats")
        expect_accessible_in_both_themes(page)


def test_an_admin_adds_tests_and_grants_a_database(page, visit, owner, settings):
    (path := settings.LOCAL_REPO_ROOTS[0] / unique("shop")).parent.mkdir(exist_ok=True)
    path.write_text("Not a database, and long enough to tell.")
    visit("/settings/connections?tab=databases")
    button(page, "Add a database").click()
    expect_accessible_in_both_themes(page)
    page.get_by_role("radio", name="SQLite").click()
    submit(page, "Save", {"Name": "shop", "Path": str(path)})
    expect(page.get_by_text("Granted to nobody")).to_be_visible()
    button(page, "Test").click()
    expect(page.get_by_role("alert")).to_contain_text("file is not a database")

    path.write_text("")
    button(page, "Edit shop").click()
    page.get_by_label("All repositories").check()
    page.get_by_role("checkbox", name=owner.username).check()
    submit(page, "Save")
    expect(page.get_by_text("Granted to nobody")).to_be_hidden()
    button(page, "Test").click()
    expect(page.get_by_text("Connected. It can read 0 tables.")).to_be_visible()
    expect_accessible_in_both_themes(page)
    [saved] = owner.list("/api/databases")
    assert (saved["all_repos"], saved["all_members"], saved["member_ids"]) == (True, False, [owner.id])
