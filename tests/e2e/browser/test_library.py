import pytest
from playwright.sync_api import expect

from tests.agents.test_skills import skill
from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import SessionScreen, button
from tests.support.model import calls

pytestmark = pytest.mark.lengthy


def test_a_lesson_is_kept_in_the_transcript_and_published_in_the_library(page, show, make_session, model, owner):
    session = make_session({"a.txt": "a\n"})
    model.script(
        calls(*(("remember", {"text": text, "lesson": True}) for text in ("Use tabs.", "Shout.", "先跑迁移。")))
    )
    session.run()
    lessons = show(session).conversation.get_by_role("article", name="Proposed lesson")
    button(lessons.nth(0), "Keep").click()
    button(lessons.nth(1), "Drop").click()
    expect(lessons).to_contain_text(["Kept", "Dropped", "Keep"])
    expect_accessible_in_both_themes(page)

    page.get_by_role("link", name="Open the Library").click()
    waiting, kept = (page.get_by_role("region", name=name) for name in ("Waiting for a decision", "Memories"))
    button(kept, "Publish").click()
    expect(kept).to_contain_text("Published")
    expect_accessible_in_both_themes(page)
    button(waiting, "Edit…").click()
    page.get_by_label("Text").fill("发布前先跑迁移。")
    button(page.get_by_role("dialog"), "Keep").click()
    expect(kept.get_by_role("listitem")).to_have_count(2)
    page.get_by_role("searchbox", name="Search memories").fill("迁移")
    expect(kept.get_by_role("listitem")).to_have_count(1)
    found = [(each["text"], each["status"]) for each in owner.list("/api/memories")]
    assert found == [("发布前先跑迁移。", "private"), ("Use tabs.", "published")]


def test_skills_and_templates_are_added_and_then_picked_by_keyboard(page, visit, make_session, model, owner, tmp_path):
    make_session({".agents/skills/release/SKILL.md": skill("release", "Cuts one."), ".agents/skills/x/SKILL.md": "?"})
    for name, data in {"SKILL.md": skill("style", "House style."), "words.md": "Plain.", "logo.png": "\0"}.items():
        (tmp_path / name).write_text(data)
    visit("/library?tab=skills")
    expect(page.get_by_text(".agents/skills/x/SKILL.md is skipped")).to_be_visible()
    button(page, "Add a skill").click()
    page.locator("input[type=file]").set_input_files(tmp_path)
    expect(page.get_by_text("not text: logo.png")).to_be_visible()
    expect_accessible_in_both_themes(page)
    button(page, "Save").click()
    expect(page.get_by_role("region", name="For every repository")).to_contain_text("House style.")
    assert owner.get(f"/api/skills/{owner.list('/api/skills')[0]['id']}")["files"] == {"words.md": "Plain."}

    page.get_by_role("link", name="Templates").click()
    button(page, "Add a template").click()
    page.get_by_label("Name").fill("review")
    page.get_by_label("Text").fill("Review $1 closely.")
    button(page, "Save").click()
    expect(page.get_by_role("region", name="Prompt templates")).to_contain_text("/review")

    visit("/")
    box = page.get_by_role("textbox", name="Prompt")
    box.press_sequentially("/")
    expect(page.get_by_role("option")).to_contain_text(["/release", "/review", "/style"])
    expect_accessible_in_both_themes(page)
    box.press("ArrowDown")
    box.press_sequentially("\na.txt\n")
    (screen := SessionScreen(page)).expect_finished()
    assert model.messages[-1]["content"] == "Review a.txt closely."

    screen.box.press_sequentially("/sty\n")  # Enter may come before the commands do
    expect(screen.box).to_have_value("/style ")
    screen.box.fill("")
    screen.box.press_sequentially("/usr/bin\n")
    expect(screen.conversation.get_by_role("article", name="Prompt").last).to_have_text("/usr/bin")
