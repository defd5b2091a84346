import os
import subprocess

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, fill, go_to, row, submit
from tests.support.model import call, error

pytestmark = pytest.mark.lengthy


@pytest.fixture
def adding(page, visit, owner, model, make_origin):
    owner.add_model(model, prices={"input": "3", "output": "15"})
    owner.connect(make_origin({"a.txt": "one\n"}))
    visit("/automations")
    button(page, "Add an automation").click()


@pytest.mark.usefixtures("adding")
def test_a_schedule_is_previewed_run_paused_by_its_failures_and_resumed(page, model, owner):
    preview = page.get_by_role("region", name="Next times")
    fill(page, {"Cron expression": "30 25 * * *", "Time zone": "Asia/Shanghai"})
    expect(preview).to_contain_text("Bad hour")
    fill(page, {"Cron expression": "30 2 * * *"})
    expect(preview.get_by_role("listitem").filter(has_text="02:30 AM GMT+8")).to_have_count(5)
    expect_accessible_in_both_themes(page)
    submit(page, "Save", {"Name": "Nightly tidy", "Prompt": "Tidy up."})

    model.script(call("write_file", path="b.txt", content="two\n"))
    button(page, "Run now").click()
    expect(row(page, "Finished")).to_contain_text("$0.0009")
    expect(page.get_by_role("link", name="Review the change")).to_be_visible()
    model.otherwise = error(400)
    for count in (1, 2, 3):
        button(page, "Run now").click()
        expect(page.get_by_text("Failed", exact=True)).to_have_count(count)
    expect(page.get_by_role("alert")).to_contain_text("it kept failing")
    expect_accessible_in_both_themes(page)

    page.goto("/alerts")
    row(page, "“Nightly tidy” was paused").get_by_role("link", name="Open the automation").click()
    button(page, "Resume").click()
    expect(page.get_by_text("Next time")).to_be_visible()
    button(page, "Edit Nightly tidy").click()
    submit(page, "Save", {"Name": "Nightly sweep"})
    expect(page.get_by_role("heading", name="Nightly sweep", exact=True)).to_be_visible()
    go_to(page, "Automations")
    expect(row(page, "Nightly sweep")).to_contain_text("4 runs in 30 days")
    expect_accessible_in_both_themes(page)
    assert owner.list("/api/automations")[0]["time_zone"] == "Asia/Shanghai"


@pytest.mark.usefixtures("adding")
def test_a_webhook_shows_its_secret_once_and_a_recipe_that_works(page):
    page.get_by_role("radio", name="Webhook").click()
    submit(page, "Save", {"Name": "Triage", "Prompt": "Look into {{payload.title}}"})
    page.get_by_label("Secret", exact=True).wait_for()
    button(page, "Done").click()
    expect(page.get_by_text("Wait for it")).to_be_visible()
    button(page, "Replace the secret").click()
    submit(page, "Replace the secret")
    secret = page.get_by_label("Secret", exact=True).input_value()
    button(page, "Done").click()
    expect(page.get_by_text("The old secret works until")).to_be_visible()

    page.get_by_text("Send one from a shell").click()
    recipe = page.locator("pre").filter(has_text="curl").inner_text()
    subprocess.run(["sh", "-c", recipe], env={"PATH": os.environ["PATH"], "SECRET": secret}, check=True, timeout=60)
    expect(row(page, "Delivery")).to_contain_text("Finished")
    button(page, "Run now").click()
    expect(submit(page, "Run now", {"Payload": "{}"}).get_by_role("alert")).to_contain_text("no payload.title")
    submit(page, "Run now", {"Payload": '{"title": "Slow"}'})
    expect(row(page, "Started by hand")).to_contain_text("No change")
    expect_accessible_in_both_themes(page)
    button(page, "Delete Triage").click()
    submit(page, "Delete")
    expect(page.get_by_text("No automations")).to_be_visible()
