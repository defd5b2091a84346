import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from agents.triggers import linking
from tenants.scoping import tenant_scope
from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, submit
from tests.support.receiver import receiving

pytestmark = pytest.mark.lengthy


def test_an_admin_adds_a_webhook_tests_it_and_sends_the_message_again(page, visit):
    with receiving(lambda body: (503, "")) as receiver:
        visit("/settings/integrations?tab=webhooks")
        button(page, "Add a webhook").click()
        expect_accessible_in_both_themes(page)
        submit(page, "Add", {"URL": receiver.url})
        secret = page.get_by_label("Signing secret").input_value()
        button(page, "Done").click()
        button(page, "Deliveries").click()
        button(page, "Send a test").click()
        expect(page.get_by_text("It answered 503.", exact=True)).to_be_visible()
        receiver.answer = lambda body: (200, "")
        button(page, "Send again").click()
        expect(page.get_by_text("Delivered")).to_be_visible()
        page.get_by_text("Message and attempts").click()
        expect_accessible_in_both_themes(page)
        assert Webhook(secret).verify(*receiver.received[1])["type"] == "ping"


def test_a_member_links_an_account_sees_which_and_unlinks_it(page, visit, owner):
    page.clock.install()
    visit("/settings/account")
    button(page, "Link an account").click()
    code = linking.code_in(page.get_by_role("textbox", name="Message").input_value())
    with tenant_scope(owner.tenant_id):
        linking.redeem(code, "source", "Team chat", "U1", "@owner")
    expect(page.get_by_text("Linked @owner on Team chat")).to_be_visible()
    expect_accessible_in_both_themes(page)
    button(page, "Close").click()
    button(page, "Unlink @owner").click()
    submit(page, "Unlink")
    expect(page.get_by_text("No linked accounts")).to_be_visible()

    button(page, "Link an account").click()
    expect(page.get_by_text("Waiting for the message")).to_be_visible()
    page.clock.fast_forward(int(linking.VALID_FOR.total_seconds() * 1000))
    expect(page.get_by_text("This code has expired")).to_be_visible()
