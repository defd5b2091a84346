import re

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import SessionScreen, button, row, submit
from tests.support.files import image
from tests.support.model import call, say

pytestmark = pytest.mark.lengthy

_HAND_OVER = """(box, [kind, name, bytes]) => {
  const data = new DataTransfer(), options = { bubbles: true, cancelable: true };
  data.items.add(new File([new Uint8Array(bytes)], name));
  box.dispatchEvent(kind === "paste"
    ? new ClipboardEvent(kind, { ...options, clipboardData: data })
    : new DragEvent(kind, { ...options, dataTransfer: data }));
}"""


def pick(page, name, *files):
    with page.expect_file_chooser() as choosing:
        button(page, name).click()
    choosing.value.set_files([{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files])


def test_files_are_pasted_dropped_and_sent_from_before_a_session_exists(page, visit, make_session, owner, model):
    make_session({"a.txt": "a\n"})
    visit("/")
    box, attached = page.get_by_role("textbox", name="Prompt"), page.get_by_role("list", name="Attachments")
    box.evaluate(_HAND_OVER, ["paste", "mock.png", list(image((400, 300)))])
    expect(page.get_by_text("cannot see images, so it gets only their names")).to_be_visible()
    box.evaluate(_HAND_OVER, ["drop", "build.log", list(b"error: E42")])
    pick(page, "Attach images, text files or PDFs", ("huge.log", b"a" * (10 * 2**20 + 1)), ("spare.txt", b"spare"))
    expect(page.get_by_role("alert")).to_contain_text("huge.log is over the limit of 10 MiB")
    expect(button(page, "Remove spare.txt")).to_be_visible()
    expect_accessible_in_both_themes(page)
    button(page, "Remove spare.txt").click()

    page.reload()
    expect(attached.get_by_role("listitem")).to_have_count(2)
    box.fill("Build this.")
    box.press("Enter")
    screen = SessionScreen(page)
    screen.expect_finished()
    assert ("E42" in model.everything_sent, "spare" in model.everything_sent) == (True, False)
    expect(screen.conversation.get_by_text("Not sent: mock.png")).to_be_visible()
    attached.get_by_role("button", name="mock.png").click()
    expect(page.get_by_role("img", name="mock.png")).to_have_js_property("naturalWidth", 400)
    page.keyboard.press("Escape")

    screen.box.evaluate(_HAND_OVER, ["drop", "more.log", list(b"error: E43")])
    expect(button(page, "Remove more.log")).to_be_visible()
    screen.say("And this.")
    expect(screen.replies).to_have_count(2)
    expect(button(page, "Remove more.log")).to_have_count(0)
    assert "E43" in model.messages[-1]["content"]

    (saved,) = owner.list("/api/models")
    visit("/settings/models")
    button(page, f"Edit {saved['name']}").click()
    page.get_by_label("It can see images").check()
    expect(submit(page, "Save and test")).to_have_count(0)
    assert owner.list("/api/models")[0]["sees_images"]


def test_a_document_is_uploaded_shared_searched_cited_and_replaced(page, visit, show, make_session, owner, model):
    session = make_session({"a.txt": "a\n"})
    text = "".join(f"# Rule {number}\n\nNothing yet.\n\n" for number in range(50)) + "# Refunds\n\nTwo approvals.\n"
    visit("/library?tab=knowledge")
    expect(page.get_by_text("No documents yet")).to_be_visible()
    pick(page, "Upload documents", ("empty.md", b" "), ("handbook.md", text.encode()))
    expect(page.get_by_role("alert")).to_contain_text("empty.md is empty")
    button(page, "Share handbook.md").click()
    page.get_by_label("Everyone").check()
    submit(page, "Save")
    expect(row(page, "handbook.md")).to_contain_text("Everyone")
    expect_accessible_in_both_themes(page)
    page.get_by_label("Search the documents").fill("refund")
    page.keyboard.press("Enter")
    expect(row(page, "handbook.md")).to_contain_text("Two approvals.")

    def cite(request):
        return say("See [the handbook]({}).".format(*re.findall(r"Link: (\S+)", request["messages"][-1]["content"])))

    model.script(call("search_knowledge", query="refund"), cite)
    session.run()
    visit(link := show(session).replies.get_by_role("link", name="the handbook").get_attribute("href"))
    cited = page.get_by_role("dialog").locator("[aria-current=location]")
    expect(cited).to_contain_text("Two approvals.")
    expect(cited).to_be_in_viewport()
    expect_accessible_in_both_themes(page)

    page.keyboard.press("Escape")
    pick(page, "Replace handbook.md", ("rules.md", b"# Refunds\n\nOne approval.\n"))
    expect(row(page, "rules.md")).to_contain_text("Everyone")
    visit(link)
    expect(page.get_by_role("dialog")).to_contain_text("It has been replaced since it was cited")
