import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, submit
from tests.support.model import call

pytestmark = pytest.mark.lengthy

LONG = "".join(f"line_{number} = {number}\n" for number in range(1, 400))
FILES = {"notes.txt": "one\ntwo\nthree\n", "src/long.py": LONG, "src/dos.txt": "a\r\nb\rc\r\n", ".env": "line_300\n"}


@pytest.fixture
def session(make_session):
    return make_session({**FILES, "logo.bin": b"\0\1"})


@pytest.fixture
def edit(page, visit, session):
    """Opens a file, types at its start and returns the editor."""

    def type_in(path, text):
        visit(f"/sessions/{session.id}?tab=files&path={path}&line=1")
        editor = page.get_by_role("textbox", name=path)
        expect(editor).to_be_focused()
        page.keyboard.type(text)
        return editor

    return type_in


def test_the_tree_is_walked_by_keyboard(page, visit, session):
    visit(f"/sessions/{session.id}?tab=files")
    expect(page.get_by_role("treeitem")).to_have_text(["src", "logo.bin", "notes.txt"])
    button(page, "Search for: Text").press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("treeitem", name="long.py")).to_be_visible()
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("textbox", name="src/long.py")).to_contain_text("line_1 = 1")
    expect_accessible_in_both_themes(page)


def test_a_search_opens_the_line(page, visit, session):
    visit(f"/sessions/{session.id}?tab=files")
    page.get_by_role("searchbox", name="Search files").fill("line_300")
    found = page.get_by_role("region", name="Search results").get_by_role("link")
    expect(found).to_have_text(["300line_300 = 300"])
    expect_accessible_in_both_themes(page)
    found.click()
    expect(page.locator(".cm-activeLine")).to_have_text("line_300 = 300")
    expect(page.locator(".cm-activeLine")).to_be_in_viewport()


@pytest.mark.parametrize(("path", "words"), [("logo.bin", "not a text file"), (".env", "cannot be opened")])
def test_what_cannot_be_edited_says_why(page, visit, session, path, words):
    visit(f"/sessions/{session.id}?tab=files&path={path}")
    expect(page.get_by_text(words)).to_be_visible()
    expect(button(page, "Save")).to_be_hidden()


def test_an_edit_survives_a_reload_and_is_staged_with_its_line_ends(page, edit, session):
    editor = edit("src/dos.txt", "x")
    page.reload()
    expect(editor).to_contain_text("xa")
    page.route("**/file?*", lambda _: None)  # a save must not depend on reading the file again
    editor.focus()
    for typed in ("y", "z"):
        page.keyboard.press(typed)
        page.keyboard.press("Control+s")
        expect(page.get_by_text("Staged", exact=True)).to_be_visible()
    assert [hunk["decision"] for hunk in session.change.hunks()] == ["pending"]
    session.change.commit_all()
    assert session.origin.read("src/dos.txt") == b"yzxa\r\nb\rc\r\n"


def test_a_new_file_is_staged_when_saved(page, visit, session):
    visit(f"/sessions/{session.id}?tab=files")
    button(page, "New file").click()
    submit(page, "Create", {"Path": "docs/new.md"})
    page.get_by_role("textbox", name="docs/new.md").fill("Hello")
    button(page, "Save").click()
    expect(page.get_by_role("treeitem", name="new.md", exact=True)).to_be_visible()
    assert session.change.read("docs/new.md") == "Hello"


def test_an_untouched_file_follows_the_agent(edit, session, model):
    editor = edit("notes.txt", "")
    model.script(call("edit_file", path="notes.txt", old_text="two", new_text="deux"))
    session.run()
    expect(editor).to_contain_text("deux")


@pytest.mark.parametrize(
    ("choice", "saved"), [("Combine both", "my one\ntwo\n3\n"), ("Keep mine", "my one\ntwo\nthree\n")]
)
def test_a_save_over_a_newer_version_is_refused_and_both_are_kept(page, edit, session, choice, saved):
    editor = edit("notes.txt", "my ")
    session.change.stage("notes.txt", "one\ntwo\n3\n")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved: there is a newer version")
    expect(editor).to_contain_text("my one")
    assert session.change.read("notes.txt") == "one\ntwo\n3\n"

    button(page, "Compare…").click()
    expect(page.get_by_role("figure", name="The newer version")).to_contain_text("-three+3")
    expect_accessible_in_both_themes(page)
    submit(page, choice)
    button(page, "Save").click()
    expect(page.get_by_text("Staged", exact=True)).to_be_visible()
    assert session.change.read("notes.txt") == saved
