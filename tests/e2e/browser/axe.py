"""Runs axe-core on the page as it stands."""

from functools import cache
from pathlib import Path

from playwright.sync_api import Page

SOURCE = Path(__file__).parents[3] / "frontend/node_modules/axe-core/axe.min.js"

# Colours are measured as drawn, so fades are ended first. One inside a closed fold would never end by itself.
_RUN = """async () => {
    const fades = document.getAnimations().filter((each) => each.effect.getTiming().iterations !== Infinity);
    for (const fade of fades) fade.finish();
    return (await axe.run(document, { preload: false, resultTypes: ["violations"] })).violations;
}"""


@cache
def _source() -> str:
    return SOURCE.read_text()


def expect_accessible(page: Page) -> None:
    """Fails on a serious or critical finding, naming its rule and its elements."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_source())  # through the debugger, which the Content-Security-Policy does not bind
    findings = [
        f"{rule['id']}: {node['html'][:300]}\n{node['failureSummary']}"
        for rule in page.evaluate(_RUN)
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]
    assert not findings, f"{page.url}\n" + "\n\n".join(findings)


def expect_accessible_in_both_themes(page: Page) -> None:
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        expect_accessible(page)
