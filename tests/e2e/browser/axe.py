"""Runs axe-core on the page as it stands."""

from functools import cache
from pathlib import Path

from playwright.sync_api import Page

SOURCE = Path(__file__).parents[3] / "frontend/node_modules/axe-core/axe.min.js"

# Colours are measured as drawn, so fades are ended first. One inside a closed fold would never end by itself.
_RUN = """async (options) => {
    const fades = document.getAnimations().filter((each) => each.effect.getTiming().iterations !== Infinity);
    for (const fade of fades) fade.finish();
    return (await axe.run(document, { preload: false, resultTypes: ["violations"], ...options })).violations;
}"""


@cache
def _source() -> str:
    return SOURCE.read_text()


def expect_accessible(page: Page, **options: object) -> None:
    """Fails on a serious or critical finding, naming its rule and its elements."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_source())  # through the debugger, which the Content-Security-Policy does not bind
    findings = [
        f"{rule['id']}: {node['html'][:300]}\n{node['failureSummary']}"
        for rule in page.evaluate(_RUN, options)
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]
    assert not findings, f"{page.url}\n" + "\n\n".join(findings)


def expect_accessible_in_both_themes(page: Page) -> None:
    """A theme changes only colours, so the other rules are asked once."""
    page.emulate_media(color_scheme="dark")
    expect_accessible(page, runOnly=["color-contrast", "link-in-text-block"])
    page.emulate_media(color_scheme="light")
    expect_accessible(page)
