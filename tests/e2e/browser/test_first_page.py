import re

import pytest
from playwright.sync_api import expect

from tests.benchmarks.sessions import script_size


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_the_first_page_is_sent_under_300_kb_of_script(page, visit, make_session, language):
    make_session({"notes.txt": "one\n"})
    page.add_init_script(f"localStorage.setItem('countersign:language', '{language}')")
    visit("/")
    assert 0 < script_size(page) < 300


@pytest.mark.parametrize("kind", ["sessions", "changes"])
def test_a_page_names_all_that_its_first_screen_needs_and_each_is_fetched_once(page, visit, make_session, kind):
    session = make_session({"notes.txt": "one\n"})
    session.change.stage("notes.txt", "two\n")
    visit(f"/{kind}/{session.id if kind == 'sessions' else session.change.id}")
    expect(page.locator("article ins")).to_have_text("two")
    named = page.evaluate("[...document.querySelectorAll('link[as]')].map((link) => link.href)")
    fetched = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    own = [url for url in fetched if f"/api/{'agent/' * (kind == 'sessions')}{kind}/" in url]
    first = [url for url in own if re.search(r"/(\w{24}(\?first=\d+)?|events\?last=\d+)$", url)]
    scripts = [url for url in fetched if re.search(r"/(\w+Page|review|conversation)-.*\.js$", url)]
    assert first
    assert scripts
    assert {*first, *scripts} <= set(named)
    largest = [url for url in first if "events" in url or kind == "changes"]
    assert len(largest) == 1
