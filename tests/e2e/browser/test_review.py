"""One reviewer and one diff."""

import base64

import pytest
from playwright.sync_api import expect

from tests.changes.steps import delete, edit, move, poem, write
from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, submit
from tests.support.model import calls
from tests.support.waiting import wait_for

PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


def press(page, keys):
    for key in keys:
        page.keyboard.press(f"Shift+{key}" if key.isupper() else key)


def settled(change, decisions):
    wait_for(lambda: "".join(hunk["decision"][0] for hunk in change.hunks()) == decisions, decisions, pause=0.3)


@pytest.fixture
def session(make_session, model):
    session = make_session({"b.txt": poem(), "c.txt": poem()})
    model.script(calls(write("b.txt", poem(5, 25)), write("c.txt", poem(15)), text="These `lines` need **force**."))
    session.run()
    return session


@pytest.mark.lengthy
def test_a_large_change_shows_its_first_files_and_offers_nothing_about_all_until_the_rest_is_read(
    page, visit, make_session
):
    change, held = make_session({"a.txt": "one\n"}).change, []
    for number in range(42):
        change.stage(f"{number:02}.txt", f"new {number}\n")
    page.route(f"**{change.path}", lambda route: held.append(route))
    visit(f"/changes/{change.id}")
    expect(page.get_by_text("Reading 2 more files…")).to_be_visible()
    expect(page.locator("article ins").first).to_have_text("new 0")
    expect(button(page, "Accept all")).to_have_count(0)
    wait_for(lambda: page.evaluate("1") and held, "the second read")
    held[0].continue_()
    button(page, "Accept all").click()
    settled(change, "a" * 42)


@pytest.mark.lengthy
def test_forty_files_are_reviewed_and_committed_from_the_keyboard(page, show, make_session):
    names = [f"src/{number:02}.txt" for number in range(40)]
    session = make_session(dict.fromkeys(names, poem()))
    change = session.change
    for name in names:
        change.stage(name, poem(5, 25))
    screen = show(session)
    expect(screen.hunk("LINE 5").first).to_be_visible()
    assert screen.review.get_by_role("article").count() < 20

    press(page, "yyxxz")  # the first only marks a hunk
    settled(change, "ar" + "p" * 78)
    press(page, "X" + "Y" * 37)
    settled(change, "arrr" + "a" * 74 + "pp")
    expect(screen.review.get_by_role("article", name="src/39.txt").first).to_be_in_viewport()

    press(page, "C")
    expect(page.get_by_role("dialog")).to_contain_text("2 hunks stay pending, in src/39.txt")
    expect(page.get_by_label("Commit message")).to_be_focused()
    page.keyboard.press("Control+Enter")
    expect(screen.status).to_have_text("2 to review")
    assert session.origin.changed() == [names[0], *names[2:39]]
    assert session.origin.read(names[0]).decode() == poem(5)


@pytest.mark.lengthy
def test_a_long_tree_is_drawn_in_part_and_still_leads_to_its_last_file(page, visit, make_session, model):
    session = make_session({"a.txt": "one\n"})
    writes = [write(f"src/{number:03}.txt", f"file {number}\n") for number in range(120)]
    model.script(*(calls(*writes[start : start + 10]) for start in range(0, len(writes), 10)))
    session.run()
    visit(f"/changes/{session.change.id}")
    tree = page.get_by_role("navigation", name="Changed files")
    tree.get_by_role("button", name="000.txt").focus()
    assert tree.get_by_role("button").count() < 100
    for number in range(1, 120):
        page.keyboard.press("ArrowDown")
        if number % 30 == 29:
            expect(tree.get_by_role("button", name=f"{number:03}.txt")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("article", name="src/119.txt")).to_be_in_viewport()


@pytest.mark.lengthy
def test_comments_survive_a_reload_go_back_together_and_the_answer_shows_as_what_changed(page, show, session, model):
    screen = show(session)
    expect(screen.hunk("LINE 5")).to_contain_text("These lines need force.")
    press(page, "njjjjjc")
    page.keyboard.type("Why so loud? <b>")
    page.reload()
    expect(screen.hunk("LINE 5")).to_contain_text("Why so loud? <b>")
    expect(screen.hunk("LINE 5")).to_contain_text("These lines need force.")  # it moves the buttons below it
    button(screen.hunk("LINE 15"), "Reject").click()
    asked = len(model.requests)

    model.script(calls(edit("b.txt", "LINE 5", "Line 5")))
    press(page, "a")
    expect_accessible_in_both_themes(page)
    submit(page, "Send", {"Overall message": "Nearly."})
    expect(screen.review).to_contain_text("1 file has changed since your last look.")
    told = "\n".join(message["content"] for message in model.requests[asked]["messages"][-3:])
    assert "+LINE 15" in told
    assert "Nearly.\n\nb.txt, line 5:\n> +LINE 5\nWhy so loud? <b>" in told
    expect(screen.review).to_contain_text("On an earlier version")

    button(screen.review, "Show what changed").click()
    expect(screen.review.locator("del, ins")).to_have_text(["LINE 5", "Line 5"])
    button(screen.review, "Mark as seen").click()
    expect(screen.review).not_to_contain_text("since your last look")
    expect(screen.status).to_have_text("1 rejected · 2 to review")


@pytest.mark.lengthy
def test_a_hunk_links_to_the_step_that_made_it(page, show, session):
    screen = show(session)
    screen.hunk("LINE 15").get_by_role("link", name="Step 1").click()
    seq = session.events("tool_call")[1]["seq"]
    expect(page).to_have_url(f"/sessions/{session.id}?step={seq}")


def test_a_hunk_that_arrives_moves_nothing_and_is_not_accepted_unseen(page, show, session):
    screen, change = show(session), session.change
    reading = screen.hunk("LINE 5")
    expect(reading).to_contain_text("These lines need force.")
    press(page, "nc")
    page.keyboard.type("Half a ")
    place = reading.bounding_box()["y"]

    change.stage("a.txt", "long enough to wrap " * 900 + "\n" + "more\n" * 100)
    expect(screen.review).to_contain_text("1 new hunk")
    page.keyboard.type("thought")
    expect(reading.get_by_label("Comment for the agent")).to_have_value("Half a thought")
    assert reading.bounding_box()["y"] == pytest.approx(place, abs=1)

    button(screen.review, "Accept all").click()
    settled(change, "paaa")
    button(screen.review, "Go to the next new hunk").click()
    button(screen.hunk("long enough"), "Accept").click()
    settled(change, "aaaa")


@pytest.mark.lengthy
def test_keys_start_from_the_screen_once_the_marked_hunk_is_scrolled_away(page, show, session):
    session.change.stage("b2.txt", "filler\n" * 300)
    screen = show(session)
    expect(screen.hunk("LINE 5")).to_be_visible()
    press(page, "n")
    page.get_by_role("region", name="Diff").evaluate("diff => diff.scrollTo(0, 3000)")
    expect(screen.hunk("LINE 5")).not_to_be_in_viewport()
    expect(screen.review.get_by_role("heading", name="b2.txt").first).to_be_in_viewport()
    press(page, "yy")
    settled(session.change, "pppa")


@pytest.mark.lengthy
def test_what_is_typed_for_a_comment_is_never_taken_for_keys(page, show, make_session):
    session = make_session({"a.txt": poem() * 12})
    change, numbers = session.change, range(5, 30, 8)
    change.stage("a.txt", poem(*numbers) * 11 + poem(5))
    screen, box = show(session), page.get_by_label("Comment for the agent")
    expect(screen.hunk("LINE 5").first).to_be_visible()
    press(page, "n" * 45 + "c")
    page.keyboard.type("Wh")
    change.stage("a.txt", poem(*numbers) * 11 + poem())
    expect(screen.status).to_have_text("44 to review")
    page.keyboard.type("y fix?")
    expect(box).to_have_value("Why fix?")

    press(page, ["Enter", *"n" * 44, "e"])
    screen.review.get_by_text("line 10", exact=True).last.click()
    press(page, "c")
    page.keyboard.type(" Say why.")
    expect(box).to_have_value(" Say why.")
    expect(screen.status).to_have_text("44 to review")


@pytest.mark.lengthy
def test_undo_leaves_alone_what_someone_has_decided_since(page, show, session):
    screen, change = show(session), session.change
    button(screen.hunk("LINE 5"), "Accept").click()
    settled(change, "app")
    change.decide(change.hunks()[:1], "rejected")
    expect(screen.hunk("LINE 5")).to_contain_text("Rejected")
    press(page, "z")
    expect(page.get_by_text("That decision no longer stands")).to_be_visible()
    settled(change, "rpp")


@pytest.mark.lengthy
def test_a_viewed_file_folds_until_it_changes(page, show, session):
    screen = show(session)
    expect(screen.hunk("LINE 5")).to_be_visible()
    press(page, "]r")
    expect(screen.hunk("LINE 5")).to_be_hidden()
    wait_for(lambda: session.client.get(f"{session.change.path}/look")["viewed"])
    page.reload()
    expect(screen.review).to_contain_text("1 viewed")
    expect(screen.hunk("LINE 5")).to_be_hidden()
    session.change.stage("b.txt", poem(5, 26))
    expect(screen.review).to_contain_text("0 viewed")
    expect(screen.review.get_by_role("article", name="b.txt: Line 26")).to_be_attached()


@pytest.mark.lengthy
def test_the_diff_splits_expands_and_hides_whitespace(page, visit, make_session):
    change = make_session({"src/a.py": f"{poem()}def f():\n  return 1 + 2\n"}).change
    change.stage("src/a.py", f"{poem()}def f():\n    return 1 - 2\n".replace("line 1\n", " line 1\n"))
    visit(f"/changes/{change.id}")
    diff = page.get_by_role("region", name="Diff")
    expect(page.get_by_role("navigation", name="Changed files")).to_have_text("srca.py+2−2")
    expect(diff.locator("ins mark").last).to_have_text("-")
    expect(diff.locator("ins span[style*=keyword]").first).to_have_text("return")
    expect_accessible_in_both_themes(page)

    expect(diff.get_by_text("line 15", exact=True)).to_be_hidden()
    button(diff, "Show 24 unchanged lines").click()
    expect(diff.get_by_text("line 15", exact=True)).to_be_visible()
    press(page, "m")
    expect(diff.get_by_text("line 15", exact=True)).to_have_count(2)
    press(page, "w")
    expect(diff.get_by_role("article").first).to_contain_text("Only whitespace changes here")
    expect(diff.locator("ins")).to_have_count(1)


@pytest.mark.lengthy
def test_moves_modes_images_and_invisible_characters_show_as_what_they_are(page, show, make_session, model):
    session = make_session({"a.gif": PIXEL, "b.bin": b"\0\1\2", "c.txt": "c\n", "run": "x\n"})
    steps = delete("a.gif"), delete("b.bin"), move("c.txt", "d.txt"), write("run", "x\n", executable=True)
    model.script(calls(*steps, write("e\u200b.py", "safe = False \u202e# eurT\n")))
    session.run()
    screen = show(session)
    expect(screen.review.get_by_role("article", name="a.gif")).to_contain_text("1 × 1")
    expect(screen.review.get_by_role("article", name="b.bin")).to_contain_text("3 bytes")
    expect(screen.hunk("c.txt → d.txt")).to_be_visible()
    expect(screen.hunk("plain file → executable")).to_be_attached()
    expect(screen.hunk("Invisible characters").locator("ins")).to_have_text("safe = False U+202E# eurT")
    expect(screen.review.get_by_role("heading", name="U+200B")).to_be_attached()
    expect_accessible_in_both_themes(page)


@pytest.mark.lengthy
def test_a_change_without_its_conversation_says_when_the_connection_is_lost(page, visit, session):
    page.route_web_socket("**/ws/changes/**", lambda socket: socket.close())
    visit(f"/changes/{session.change.id}")
    expect(page.get_by_text("Reconnecting…")).to_be_visible()


@pytest.mark.lengthy
def test_a_patch_that_is_refused_leaves_the_review_open(page, show, session):
    screen = show(session)
    button(screen.review, "More for this change").click()
    page.context.clear_cookies()
    with page.expect_download():
        page.get_by_role("menuitem", name="Download the draft as a patch").click()
    expect(page).to_have_url(f"/sessions/{session.id}")


def test_a_refused_decision_is_taken_back_and_a_refused_review_keeps_its_words(page, show, session):
    screen = show(session)
    button(screen.hunk("LINE 5"), "Comment on this hunk").click()
    page.keyboard.type("Keep this.\n")
    page.route("**/api/changes/*/{decisions*,reviews}", lambda route: route.abort())
    page.route("**/api/changes/*since=*", lambda route: None)  # reading it again never ends
    button(screen.hunk("LINE 5"), "Accept").click()
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    expect(screen.status).to_have_text("3 to review")
    press(page, "a")
    dialog = submit(page, "Send", {"Overall message": "And this."})
    expect(dialog.get_by_role("alert")).to_contain_text("try again")
    expect(dialog).to_contain_text("Keep this.")
    expect(dialog.get_by_label("Overall message")).to_have_value("And this.")
