"""Two people, each in a browser of their own."""

import pytest
from playwright.sync_api import expect

from tests.changes.steps import poem, write
from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import SessionScreen, button, go_to, submit
from tests.support.model import calls


@pytest.mark.lengthy
def test_a_second_person_reviews_live_what_they_may_read_and_commits_it(show, page_of, make_session, owner, model):
    session = make_session({"poem.txt": poem(), "payroll/pay.csv": "salary\n"})
    owner.patch(f"/api/repos/{session.repo}", {"require_second_person": True})
    model.script(calls(write("poem.txt", poem(5, 25)), write("payroll/pay.csv", "raised\n"), text="Private words."))
    session.run()
    colleague = owner.add_person("developer", session.repo, "commit")
    owner.add_rule(session.repo, "payroll/", member_id=colleague.id)
    mine, theirs = show(session), SessionScreen(page_of(colleague))

    go_to(theirs.page, "Reviews")
    waiting = theirs.page.get_by_role("link", name="poem.txt")
    expect(waiting).to_be_visible()
    expect_accessible_in_both_themes(theirs.page)
    waiting.click()
    expect(theirs.review).to_contain_text("Path rules hide 1 file of this change from you.")
    for hidden in ("payroll", "raised", "Private words"):
        expect(theirs.page.get_by_role("main")).not_to_contain_text(hidden)

    button(theirs.hunk("LINE 5"), "Accept").click()
    expect(mine.hunk("LINE 5")).to_contain_text("Accepted")
    button(mine.hunk("LINE 25"), "Reject").click()
    expect(theirs.status).to_have_text("1 accepted · 1 rejected")

    button(theirs.hunk("LINE 25"), "Comment on this hunk").click()
    theirs.page.keyboard.type("Agreed.\na")
    submit(theirs.page, "Send")
    expect(mine.hunk("LINE 25")).to_contain_text(f"{colleague.username}Agreed.")

    expect(mine.commit("Alone").get_by_role("alert")).to_contain_text("other than the requester")
    mine.page.keyboard.press("Escape")
    theirs.commit("Together")
    expect(theirs.review).to_contain_text("Committed")
    expect(mine.status).to_have_text("1 to review")
    assert session.origin.text("log", "-1", "--format=%an %s") == f"{colleague.username} Together"
    assert session.origin.changed() == ["poem.txt"]
