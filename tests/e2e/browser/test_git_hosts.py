"""From adding a git host to a pull request, as an admin would."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, fill, row, submit
from tests.hosts.desk import FILES, Desk, fix
from tests.hosts.github import GitHub
from tests.hosts.stand_in import DEV, PATH, STRANGER

pytestmark = pytest.mark.lengthy


@pytest.fixture
def host(make_origin):
    made = GitHub(make_origin(FILES))
    yield made
    made.close()


def test_a_host_is_added_and_a_repository_picked_from_it(page, visit, owner, host):
    host.paths += [f"team/tool-{number}" for number in range(4)]
    visit("/settings/integrations")
    button(page, "Add a git host").click()
    expect(page.get_by_label("Address")).to_have_value("https://github.com")
    dialog = submit(page, "Add", {"Address": host.url, "Access token": "wrong"})
    expect(dialog.get_by_role("alert")).to_contain_text("GitHub refused the token")
    expect_accessible_in_both_themes(page)
    submit(page, "Add", {"Access token": host.token})
    expect(row(page, host.url)).to_contain_text("@helper-bot")
    expect_accessible_in_both_themes(page)

    button(page, "Pick a repository").click()
    expect(dialog.get_by_role("radio")).to_have_count(5)
    expect_accessible_in_both_themes(page)
    fill(dialog, {"Search the host's repositories": "app"})
    expect(dialog.get_by_role("radio")).to_have_count(1)
    dialog.get_by_role("radio", name=PATH).check()
    expect(dialog.get_by_label("Name", exact=True)).to_have_value("app")
    for _ in range(2):
        host.fail("GET .*/hooks", 403, {"message": "Resource not accessible by personal access token"})
    button(dialog, "Connect").click()
    expect(dialog).to_contain_text("Add the webhook by hand")
    expect_accessible_in_both_themes(page)
    host.hooks[1] = {name.lower(): dialog.get_by_label(name, exact=True).input_value() for name in ("URL", "Secret")}
    button(dialog, "Done").click()

    host.push()
    host.label(host.add_topic(), STRANGER)
    button(page, "Deliveries").click()
    expect(dialog).to_contain_text("stranger is not linked to a member")
    expect_accessible_in_both_themes(page)

    (repo,) = owner.list("/api/repos")
    page.goto(f"/settings/repos/{repo['id']}?tab=host")
    expect(row(page, "Webhook")).to_contain_text("Receiving")
    expect_accessible_in_both_themes(page)
    button(page, "Set up with a new secret").click()
    expect(row(page, "Webhook")).to_contain_text("Registered")
    page.get_by_label("A failed pipeline starts a fix").check()
    button(page, "Save").click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert owner.get(f"/api/repos/{repo['id']}/git-host")["git_host"]["fix_pipelines"]


def test_a_run_from_an_issue_is_committed_to_a_pull_request(page, show, owner, host, model):
    owner.add_model(model)
    desk = Desk(owner, host.kind, host.url, host.token).connect()
    desk.link(host, DEV, owner)
    model.script(*fix())
    host.label(host.add_topic(), DEV)
    session = desk.session()
    session.change.decide(session.change.hunks(), "accepted")
    screen, dialog = show(session), page.get_by_role("dialog")
    button(screen.review, "Commit…").click()
    expect(dialog.get_by_label("Open a pull request")).to_be_checked()
    expect(dialog.get_by_label("Branch")).to_have_value(f"countersign/{session.change.id[:8]}")
    expect_accessible_in_both_themes(page)
    button(dialog, "Commit").click()
    expect(button(page, "Open it")).to_be_visible()
    (pull,) = host.pulls
    assert pull.title == "The total is wrong"

    session.change.stage("notes.txt", "total\n")
    session.change.decide(session.change.hunks(), "accepted")
    button(screen.review, "Commit…").click()
    expect(dialog.get_by_role("link", name=f"Pull request #{pull.number}")).to_be_visible()
    expect(dialog.get_by_label("Branch")).to_have_value(pull.branch)
    host.fail(r"PATCH .*/pulls/\d+", 403, {"message": "Resource not accessible by personal access token"})
    button(dialog, "Commit").click()
    expect(page.get_by_text("does not let the token do this").first).to_be_visible()
    page.get_by_role("tab", name="Commits").click()
    expect(page.get_by_role("link", name=f"Pull request #{pull.number}")).to_have_count(2)
    expect_accessible_in_both_themes(page)


def test_a_branch_that_the_host_protects_offers_a_pull_request(page, show, owner, host):
    session = owner.open_session(Desk(owner, host.kind, host.url, host.token).connect().repo)
    session.change.stage("notes.txt", "total\n")
    session.change.decide(session.change.hunks(), "accepted")
    host.protect("main")
    dialog = show(session).commit("Take notes")
    expect(dialog).to_contain_text("The host protects that branch")
    dialog.get_by_role("button", name="Open a pull request from").click()
    expect(button(page, "Open it")).to_be_visible()
    assert [pull.title for pull in host.pulls] == ["Take notes"]
