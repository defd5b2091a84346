"""The auditor's page, a line's way back to its prompt, and erasure."""

import pytest
from playwright.sync_api import expect

from tests.audit.steps import holds, key_of, keys_of, refuse_notes
from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, fill, go_to, row, submit
from tests.support.model import call
from tests.support.receiver import receiving

PROMPT = "Write <b>two</b> as a digit."


@pytest.fixture
def session(make_session, model):
    session = make_session({"count.py": "one = 'one'\ntwo = 'two'\nthree = 'three'\n"})
    model.script(call("edit_file", path="count.py", old_text="'two'", new_text="2"))
    session.run_id = session.run(PROMPT)["id"]
    return session


def saved(page, control):
    with page.expect_download() as waiting:
        control.click()
    return waiting.value.path().read_bytes()


@pytest.mark.lengthy
def test_a_line_leads_to_its_prompt_and_to_proofs_that_hold(page, visit, owner, session):
    commit = session.change.commit_all(message="Use a digit")["commit"]
    visit(f"/sessions/{session.id}?tab=files&path=count.py")
    button(page, "Blame").click()
    blocks = page.get_by_role("list", name="Blame of count.py").get_by_role("listitem")
    expect(blocks).to_contain_text(["one = 'one'", "two = 2", "three = 'three'"])
    blocks.get_by_role("button").click()  # only ours is one
    expect(page.get_by_role("dialog")).to_contain_text(f"{PROMPT}Edited this file")
    page.get_by_role("link", name="The whole story").click()
    expect(page.get_by_role("region", name="Summary")).to_contain_text(f"Reviewed by{owner.username}")
    assert holds(saved(page, button(page, "Download the receipt")), keys_of(owner)).extract

    go_to(page, "Audit")
    button(page, "Export").click()
    assert holds(saved(page, page.get_by_role("menuitem", name="Everything")), keys_of(owner)).records > 10
    fill(page, {"Commit ID": f" {commit[:9]} "})
    button(page, "Trace it").click()
    expect(row(page, "change:decide")).to_contain_text("1 hunk accepted")
    expect_accessible_in_both_themes(page)
    page.get_by_role("link", name="The story of this run", exact=True).click()
    assert PROMPT.encode() in saved(page, button(page, "Evidence bundle"))


@pytest.mark.lengthy
def test_a_refused_receipt_is_announced_and_pushed_again(page, show, session):
    hook = refuse_notes(session.origin)
    session.change.decide(session.change.hunks(), "accepted")
    show(session).commit("Use a digit")
    button(page, "Receipt").click()
    expect(page.get_by_text("The repository does not have the receipt")).to_be_visible()
    expect(page.get_by_role("figure")).to_contain_text("--receipt")
    hook.unlink()
    button(page, "Push it again").click()
    expect(page.get_by_role("figure")).to_contain_text("git fetch origin refs/notes/countersign")


@pytest.mark.lengthy
def test_keys_are_rotated_and_checkpoints_sent(page, visit, owner):
    old = key_of(owner)
    visit("/audit")
    button(page, "Verify").click()
    expect(page.get_by_role("definition").filter(has_text="The chain is whole")).to_be_visible()
    fill(page, {"Last day": "2001-01-01"})
    expect(page.get_by_text("No record matches")).to_be_visible()
    expect_accessible_in_both_themes(page)
    page.get_by_role("link", name="Check the record without this server").click()
    button(page, "Rotate…").click()
    submit(page, "Rotate")
    expect(row(page, old)).to_contain_text("Retired")
    expect(page.get_by_role("figure", name="Verify an export")).to_contain_text(f"--key {key_of(owner)} \\ --key {old}")
    assert saved(page, button(page, "Sign and download")).startswith(f"countersign/{owner.tenant_id}\n".encode())
    with receiving(lambda _: (200, "")) as receiver:
        button(page, "Add a webhook").click()
        button(submit(page, "Add", {"URL": receiver.url}), "Done").click()
        expect(row(page, receiver.url)).to_contain_text("It took the checkpoint")
    expect_accessible_in_both_themes(page)


@pytest.mark.lengthy
def test_a_hold_stops_an_erasure_until_it_is_released(page, visit, show, owner, session):
    def from_the_menu(item):
        show(session)
        button(page, "Session actions").click()
        page.get_by_role("menuitem", name=item).click()

    from_the_menu("Place a legal hold")
    submit(page, "Place the hold", {"Reason": "Case 17"})
    expect(row(page, "Case 17")).to_contain_text(session.id)
    from_the_menu("Erase it")
    page.get_by_label("I know that this cannot be undone.").check()
    expect(submit(page, "Erase")).to_contain_text("A legal hold covers this")
    expect_accessible_in_both_themes(page)
    button(page, "Cancel").click()
    button(page, "Release…").click()
    submit(page, "Release")
    expect(page.get_by_text("Nothing is held")).to_be_visible()

    button(page, "Erase content…").click()
    page.get_by_label("What").select_option(label="One session")
    page.get_by_label("I know that this cannot be undone.").check()
    submit(page, "Erase", {"Session": f"{owner.url}/sessions/{session.id}?tab=files"})
    expect(row(page, session.id)).to_contain_text("Erased")
    button(page, "Change…").click()
    fill(page, {"Number of days": "30"})
    expect(page.get_by_role("dialog")).to_contain_text("will be erased within the hour")
    submit(page, "Save")
    expect(page.get_by_text("Content is kept for 30 days")).to_be_visible()
    expect_accessible_in_both_themes(page)

    visit(f"/audit?story={session.run_id}")
    expect(row(page, "edit_file")).to_contain_text("Erased")
    page.get_by_role("link", name="Its records").click()
    row(page, "agent.prompt").click()
    expect(row(page, "agent.prompt")).to_contain_text("Its detail was erased")
