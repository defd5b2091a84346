import pytest
from playwright.sync_api import expect

from tests.e2e.browser.screens import SessionScreen, button, go_to, go_to_setting, log_in, navigation, row, submit
from tests.support.api import PASSWORD
from tests.support.connection_test import pass_the_test
from tests.support.job import CALC, FILES
from tests.support.model import KEY, Gate, call, calls, say


def test_from_login_to_a_verified_audit(page, owner, model, make_origin):
    origin, gate = make_origin(FILES, branch="trunk"), Gate()
    base = origin.tip()
    page.goto("/")
    log_in(page, owner.username, PASSWORD)

    model.script(pass_the_test, pass_the_test)
    button(page, "Add a model").click()
    submit(page, "Save and test", {"Base URL": model.url, "Model ID": "coder", "API key": KEY})
    expect(row(page, "coder")).to_contain_text("Connected.")
    button(page, "Connect a repository").click()
    submit(page, "Connect", {"Git URL or path": str(origin.path), "Name": "calc"})
    expect(row(page, str(origin.path))).to_contain_text("Ready")
    button(page, "Start a session").click()

    fix = {"path": "calc.py", "old_text": "a - b", "new_text": "a + b"}
    model.script(
        calls(("edit_file", fix), text="The **sign** is wrong.").held_by(gate, after=1),
        call("edit_file", path="calc.py", old_text="'calc'", new_text="'sums'"),
        say("Fixed ", "`add`."),
    )
    page.get_by_label("Prompt").fill("Fix add.")
    button(page, "Start").click()
    screen = SessionScreen(page)
    gate.wait_until_reached()
    screen.say("Rename it too.")
    expect(screen.queued).to_contain_text("Rename it too.")
    gate.open()
    screen.expect_finished()
    expect(screen.replies.locator("strong")).to_have_text("sign")
    expect(screen.conversation.get_by_role("article", name="Steer")).to_contain_text("Rename it too.")
    expect(screen.queued).to_be_hidden()
    assert "Rename it too." in model.everything_sent

    button(screen.hunk("a + b"), "Reject").click()
    button(screen.hunk("a + b"), "Put back").click()
    expect(screen.review).to_contain_text("2 to review")
    button(screen.hunk("a + b"), "Accept").click()
    button(screen.hunk("'sums'"), "Reject").click()
    expect(screen.review).to_contain_text("1 accepted · 1 rejected")
    assert origin.tip() == base

    screen.commit("Fix add")
    expect(screen.review).to_contain_text("Nothing to review")
    assert origin.text("log", "--format=%P %an %s", "-1") == f"{base} {owner.username} Fix add"
    assert origin.changed() == ["calc.py"]
    assert origin.read("calc.py") == CALC.replace("a - b", "a + b").encode()

    commit = origin.tip()
    page.get_by_role("tab", name="Commits").click()
    button(row(page, "Fix add"), "Revert").click()
    submit(page, "Revert")
    expect(row(page, "Fix add")).to_contain_text("Reverted by")
    assert origin.text("log", "--format=%P", "-1") == commit
    assert origin.read("calc.py") == CALC.encode()

    go_to(page, "Audit")
    page.get_by_label("Type").select_option("change:commit")
    expect(page.get_by_role("main").get_by_role("listitem")).to_have_count(1)
    page.reload()
    expect(page.get_by_label("Type")).to_have_value("change:commit")
    row(page, "Fix add").click()
    expect(row(page, "Fix add")).to_contain_text(commit)
    button(page, "Verify").click()
    expect(page.get_by_text("The chain is whole")).to_be_visible()


@pytest.mark.lengthy
def test_the_tour_is_labelled_as_scripted_wherever_it_shows(page, install):
    sample = install().up("--sample")
    page.goto(sample.url)
    log_in(page, "admin", sample.password)
    button(page, "Take the tour").click()
    screen = SessionScreen(page)
    expect(screen.tool_call("payroll/salaries.csv")).to_contain_text("Denied")
    screen.expect_finished()
    expect(screen.tool_call("test")).to_contain_text(["Failed", "Passed"])
    expect(screen.hunk("divmod(cents, count)")).to_be_visible()

    label = page.get_by_text("Scripted", exact=True)
    expect(screen.replies.filter(has_not=label)).to_have_count(0)
    expect(page.locator("main > header").filter(has=label)).to_be_visible()
    expect(navigation(page).filter(has=label)).to_be_visible()
    for place, text in [("Sessions", "Make instalments"), ("Models", "Scripted tour"), ("Audit", "model:call")]:
        (go_to_setting if place == "Models" else go_to)(page, place)
        expect(row(page, text).filter(has=label)).to_be_visible()
