"""Checks, the commit dialog, and a branch that has moved."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.changes.steps import poem, write
from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, row, submit
from tests.support.model import calls

COMMANDS = {"shouted": ["sh", "-c", "grep LINE poem.txt"]}


@pytest.fixture
def session(make_session):
    session = make_session({"poem.txt": poem()}, COMMANDS)
    session.change.stage("poem.txt", poem(5, 25))
    session.change.decide(session.change.hunks()[:1], "accepted")
    return session


@pytest.mark.lengthy
def test_a_check_shows_live_output_of_the_accepted_hunks_and_goes_stale(page, show, session, owner):
    owner.patch(f"/api/repos/{session.repo}", {"commands": {"shouted": ["sh", "-c", "grep LINE poem.txt && sleep 2"]}})
    screen = show(session)
    page.get_by_role("tab", name="Checks").click()
    button(row(page, "shouted"), "Accepted hunks").click()
    result = screen.review.get_by_role("article", name="shouted: Accepted hunks")
    expect(result.get_by_role("log")).to_have_text("LINE 5")
    expect(result).to_contain_text("Passed")
    expect(result).not_to_contain_text("Stale")
    session.change.decide(session.change.hunks(), "accepted")
    expect(result).to_contain_text("Stale")
    expect_accessible_in_both_themes(page)


@pytest.mark.lengthy
def test_the_dialog_leads_through_a_required_check_to_a_new_branch(page, show, session, owner):
    owner.patch(f"/api/repos/{session.repo}", {"required_checks": ["shouted"], "protected_branches": ["main"]})
    screen, tip = show(session), session.origin.tip()
    dialog = screen.commit("Shout")
    expect(dialog.get_by_role("alert")).to_contain_text("must pass on the accepted hunks first: shouted")
    button(dialog, "Run shouted on the accepted hunks").click()
    expect(dialog).to_contain_text("Passed")
    expect_accessible_in_both_themes(page)
    with page.expect_download() as download:
        dialog.get_by_role("link", name="Download as a patch").click()
    patch = Path(download.value.path()).read_text()
    assert ("+LINE 5" in patch, "+LINE 25" in patch) == (True, False)

    branch = dialog.get_by_label("Branch").input_value()
    submit(page, "Commit")
    expect(screen.status).to_have_text("1 to review")
    assert (session.origin.tip(), session.origin.text("log", "-1", "--format=%s", branch)) == (tip, "Shout")


@pytest.mark.parametrize(("way", "kept"), [("Keep both", "LINE 5\ntheirs"), ("Ask the agent", "THEIRS")])
@pytest.mark.lengthy
def test_an_overlap_is_updated_resolved_and_committed(page, show, session, model, way, kept):
    session.origin.commit({"poem.txt": poem().replace("line 5\n", "theirs\n")})
    model.script(calls(write("poem.txt", poem(25).replace("line 5\n", "THEIRS\n"))))
    screen = show(session)
    dialog = screen.commit("Shout")
    expect(dialog).to_contain_text("overlap these in: poem.txt")
    button(dialog, "Update the change").click()
    button(screen.review, "Go to the conflict").click()
    expect(screen.hunk("<<<<<<<")).to_be_focused()
    expect(button(screen.hunk("<<<<<<<"), "Accept")).to_be_disabled()
    button(screen.hunk("<<<<<<<"), way).click()
    expect(screen.hunk("<<<<<<<")).to_be_hidden()
    button(screen.hunk(kept[:6]), "Accept").click()
    button(screen.review, "Commit…").click()
    expect(page.get_by_label("Commit message")).to_have_value("Shout")
    submit(page, "Commit")
    expect(screen.status).to_have_text("1 to review")
    assert session.origin.read("poem.txt").decode() == poem().replace("line 5\n", f"{kept}\n")
