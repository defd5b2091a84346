import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import SessionScreen, button, fill, go_to_setting, navigation, row, submit
from tests.support.billing import Spendthrift
from tests.support.model import Gate, say


@pytest.mark.lengthy
def test_a_budget_is_set_stops_a_run_alerts_and_is_raised(page, visit, make_session, model, owner):
    session = make_session({"f": "a\n"})
    visit("/settings/budgets")
    button(page, "Set a budget").click()
    submit(page, "Save", {"Limit, in US dollars": "0.1"})
    expect(row(page, "The whole tenant, monthly")).to_contain_text("$0.00 of $0.10 spent")
    fill(page, {"Steps in a run": "40"})
    button(page, "Save").click()
    expect(page.get_by_text("Saved")).to_be_visible()
    assert owner.get("/api/limits")["run_steps"] == 40

    model.otherwise = Spendthrift(appetite=10**6)
    session.run(expect="failed")
    visit(f"/sessions/{session.id}")
    screen = SessionScreen(page)
    button(screen.conversation, "Go on").click()
    expect(screen.conversation.get_by_role("alert").filter(has_text="once an admin raises it")).to_have_count(2)

    navigation(page).get_by_role("link", name="Alerts 2").click()
    expect(row(page, "is used up")).to_contain_text("The whole tenant, monthly")
    expect_accessible_in_both_themes(page)
    button(page, "Mark all as seen").click()
    expect(navigation(page).get_by_role("link", name="Alerts", exact=True)).to_be_visible()

    go_to_setting(page, "Budgets and limits")
    button(page, "Edit The whole tenant, monthly").click()
    submit(page, "Save", {"Limit, in US dollars": "1"})
    expect(row(page, "The whole tenant")).to_contain_text("of $1.00 spent")
    expect_accessible_in_both_themes(page)

    model.script(say("Never.").held_by(gate := Gate()))
    page.go_back()
    page.go_back()
    button(screen.conversation, "Go on").click()
    gate.wait_until_reached()
    go_to_setting(page, "Budgets and limits")
    button(page, "Stop all runs").click()
    submit(page, "Stop all runs")
    expect(page.get_by_text("Stopped 1 run")).to_be_visible()
