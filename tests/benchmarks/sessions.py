"""`make bench`: how soon a long session opens in Chromium, and how much script the first page takes.

It runs `countersign up` as shipped, and the scripted model makes the session through real runs. Each round
loads the address in a new browser profile, with nothing cached, and then again with the script cached. The
page's own clock takes the time: from the start of the navigation to the frame after the last reply is drawn.
"""

import os
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks.turns import FILES, report
from tests.support.model import ScriptedModel, calls, say
from tests.support.origins import Origin
from tests.support.process import Installation

EVENTS = 5000
TURNS_A_RUN = 25
ROUNDS = 7
WINDOW_START_MS = 3000  # a new window keeps both cores busy with Chromium's own interface for most of this
LAST_WORDS = "That was the last of them."
THOUGHT = "The **next** file defines `value`, so I will read it:\n\n- its constants\n- its callers"

WATCH = """new MutationObserver((_, watcher) => {
    if (![...document.querySelectorAll("article")].some((reply) => reply.textContent.includes("%s"))) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => (window.shownAt = performance.now())));
}).observe(document, { childList: true, subtree: true });"""
SCRIPT_BYTES = """performance.getEntriesByType("resource")
    .filter(({ name }) => name.endsWith(".js"))
    .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0)"""


def make_long_session(owner, repo, model):
    session, paths = owner.open_session(repo), list(FILES)[:TURNS_A_RUN]
    while owner.get(session.path)["last_seq"] < EVENTS:
        model.script(*(calls(("read_file", {"path": path}), text=THOUGHT) for path in paths))
        session.run("Read the next files.")
        model.bodies.clear()
    model.script(say(LAST_WORDS))
    session.run("Sum it up.")
    return session


def measure(browser, person, path, read, locale="en", pause_ms=0):
    with browser.new_context(base_url=person.url, viewport={"width": 1440, "height": 900}, locale=locale) as context:
        context.add_cookies([{"name": k, "value": v, "url": person.url} for k, v in person.http.cookies.items()])
        context.add_init_script(WATCH % LAST_WORDS)
        page = context.new_page()
        page.wait_for_timeout(pause_ms)
        page.goto(path, wait_until="commit")
        return read(page)


def time_to_last_reply(page):
    return page.wait_for_function("() => window.shownAt", polling=200).json_value()


def time_twice(page):
    first = time_to_last_reply(page)
    page.goto(page.url, wait_until="commit")
    return first, time_to_last_reply(page)


def script_size(page):
    page.locator("textarea").wait_for()
    page.wait_for_load_state("networkidle")
    return page.evaluate(SCRIPT_BYTES) / 1000


def main():
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, model = Path(name), ScriptedModel()
        installation = Installation(folder / "server", LOCAL_REPO_ROOTS=folder / "repos")
        try:
            owner = installation.up().create_tenant()
            owner.add_model(model, context_window=10_000_000)
            repo = owner.connect(Origin(folder / "repos" / "bench", FILES))
            person = owner.add_person("developer", repo, "propose")
            session = make_long_session(person, repo, model)

            program = shutil.which("chromium") or shutil.which("chromium-browser")
            browser = playwright.chromium.launch(executable_path=program)
            print(f"{os.cpu_count()} cores, Chromium {browser.version}. Medians of {ROUNDS} rounds.")
            times = [measure(browser, person, f"/sessions/{session.id}", time_twice) for _ in range(ROUNDS)]
            label = f"Open a session of {person.get(session.path)['last_seq']:,} events"
            report(f"{label}, first visit", [first for first, _ in times], "ms")
            report(f"{label}, again", [again for _, again in times], "ms")
            path = f"/sessions/{session.id}"
            firsts = [measure(browser, person, path, time_to_last_reply, "en", WINDOW_START_MS) for _ in range(ROUNDS)]
            report("The same, first visit in an idle window", firsts, "ms")
            for locale in ("en", "zh-CN"):
                size = measure(browser, person, "/", script_size, locale)
                print(f"{f'Script of the first page as sent, {locale}':<48}{size:6.1f} KB")
        finally:
            installation.kill()


if __name__ == "__main__":
    main()
