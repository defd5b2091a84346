"""`make bench`: a change of 500 files and 20,000 changed lines in Chromium, and a small one to compare with.

It runs `countersign up` as shipped. The page's own clock takes the times, each to the frame after the drawing.
"""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks.sessions import WINDOW_START_MS
from tests.benchmarks.turns import report
from tests.support.model import ScriptedModel
from tests.support.origins import Origin
from tests.support.process import Installation

ROUNDS = 7
DECISIONS = 20

WATCH = """new MutationObserver((_, watcher) => {
    if (!document.querySelector("article ins")) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => (window.shownAt = performance.now())));
}).observe(document, { childList: true, subtree: true });"""
NEXT_DECISION = """() => { window.decided = undefined; addEventListener("keydown", ({ timeStamp }) => {
    new MutationObserver((_, watcher) => {
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => (window.decided = performance.now() - timeStamp)));
    }).observe(document.querySelector("footer [role=status]"), { characterData: true, childList: true, subtree: true });
}, { once: true, capture: true }); }"""
SCROLL = """async (diff) => {
    const frames = [];
    for (let last = await new Promise(requestAnimationFrame); frames.length < 300; ) {
        diff.scrollTop += 50;
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
    }
    return frames;
}"""


def module(number, edited):
    """A hundred lines. The edit rewrites four stretches of five, which is forty changed lines."""
    rates = (3 if edited and 10 <= line % 25 < 15 else 2 for line in range(100))
    return "".join(f"total_{n} = scale(items[{n}], {rate}, 'part {number}')\n" for n, rate in enumerate(rates))


def make_change(person, repo, files):
    change = person.open_session(repo).change
    revision = 0
    for number in range(files):
        body = {"path": f"src/pack_{number // 25:02}/part_{number:03}.py", "content": module(number, edited=True)}
        revision = person.put(f"{change.path}/files", body, since=revision)["revision"]
    return change


def open_change(browser, person, change, pause_ms=0):
    context = browser.new_context(base_url=person.url, viewport={"width": 1440, "height": 900})
    context.add_cookies([{"name": k, "value": v, "url": person.url} for k, v in person.http.cookies.items()])
    context.add_init_script(WATCH)
    page, times = context.new_page(), []
    page.wait_for_timeout(pause_ms)
    for _ in range(2):
        page.goto(f"/changes/{change.id}", wait_until="commit")
        times.append(page.wait_for_function("() => window.shownAt", polling=200).json_value())
        page.wait_for_timeout(1000)
    return page, times


def time_key(page):
    page.evaluate(NEXT_DECISION)
    page.keyboard.press("y")
    page.wait_for_timeout(300)
    return page.wait_for_function("() => window.decided").json_value()


def time_answers(change):
    state = change.get()
    for hunk in change.hunks()[-DECISIONS:]:
        body, started = {"hunks": [hunk["id"]], "decision": "accepted"}, time.perf_counter()
        state = change.client.post(f"{change.path}/decisions", body, since=state["revision"])
        yield (time.perf_counter() - started) * 1000


def main():
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        installation = Installation(folder / "server", LOCAL_REPO_ROOTS=folder / "repos")
        try:
            owner = installation.up().create_tenant()
            owner.add_model(ScriptedModel())
            files = {f"src/pack_{n // 25:02}/part_{n:03}.py": module(n, edited=False) for n in range(500)}
            repo = owner.connect(Origin(folder / "repos" / "bench", files))
            person = owner.add_person("developer", repo, "commit")
            changes = {count: make_change(person, repo, count) for count in (10, 500)}
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            print(f"{os.cpu_count()} cores, Chromium {browser.version}. Medians.")

            opens = []
            for _ in range(ROUNDS):
                page, times = open_change(browser, person, changes[500])
                opens.append(times)
                page.context.close()
            report("First hunk of 500 files, first visit", [first for first, _ in opens], "ms")
            report("First hunk of 500 files, again", [again for _, again in opens], "ms")
            firsts = []
            for _ in range(ROUNDS):
                page, (first, _) = open_change(browser, person, changes[500], WINDOW_START_MS)
                firsts.append(first)
                page.context.close()
            report("The same, first visit in an idle window", firsts, "ms")

            for count, change in changes.items():
                page, _ = open_change(browser, person, change)
                page.keyboard.press("n")
                report(f"Key to decision drawn, {count} files", [time_key(page) for _ in range(DECISIONS)], "ms")
                if count == 500:
                    frames = page.get_by_role("region", name="Diff").evaluate(SCROLL)
                    report("A frame, scrolling 50 pixels in each", frames, "ms")
                    print(f"{'The same, 95th percentile':<48}{statistics.quantiles(frames, n=20)[-1]:6.1f} ms")
                page.context.close()
                report(f"Decision stored and answered, {count} files", list(time_answers(change)), "ms")
        finally:
            installation.kill()


if __name__ == "__main__":
    main()
