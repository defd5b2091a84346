"""Chromium against the real server. Any script error, policy violation or outside request fails the test."""

import shutil

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.e2e.browser.screens import SessionScreen, logged_in

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# With no GPU, imitating one costs more than drawing plainly.
FRUGAL = ["--disable-gpu", "--disable-software-rasterizer"]
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the first is much the lightest
PATIENCE_MS = 45_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop on this thread, so it must not outlive the tests that expect one."""
    assert (settings.WORKBENCH_DIR / "index.html").exists(), "Build the workbench first: make workbench"
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Django takes that loop for an async caller
        program = next(filter(None, map(shutil.which, PROGRAMS)), None)
        yield playwright.chromium.launch(executable_path=program, args=QUIET + FRUGAL)


@pytest.fixture
def new_page(browser, server):
    """Gives a page in a browser profile of its own."""
    pages, faults = [], []

    def make():
        context = browser.new_context(base_url=server, viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
        context.set_default_timeout(PATIENCE_MS)
        pages.append(page := context.new_page())
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        return page

    yield make
    for page in pages:
        page.context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def visit(page, owner):
    """Opens a path with the owner logged in."""
    return logged_in(page, owner).goto


@pytest.fixture
def page_of(new_page):
    """Gives another person's page, open at the start."""

    def make(person):
        page = logged_in(new_page(), person)
        page.goto("/")
        return page

    return make


@pytest.fixture
def show(page, visit):
    def open_session(session):
        visit(f"/sessions/{session.id}")
        return SessionScreen(page)

    return open_session
