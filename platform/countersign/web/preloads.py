"""Names what a session's or a change's page will need, so that the browser asks for all of it at once.

Otherwise the first script must arrive and run before the page's own scripts and data are asked for.
"""

import json
import re
from functools import lru_cache

from django.conf import settings
from django.utils.html import format_html_join

# The addresses are those that frontend/src/app/askAhead.ts asks for. A preload of any other is wasted.
_PAGES = {
    "changes": ("src/features/review/ChangePage.tsx", ["/api/changes/{}?first=40"]),
    "sessions": (
        "src/features/sessions/SessionPage.tsx",
        ["/api/agent/sessions/{}", "/api/agent/sessions/{}/events?last=200"],
    ),
}
_ADDRESS = re.compile(rf"/({'|'.join(_PAGES)})/([0-9a-f]{{24}})")
_FONT = re.compile(r".*-latin-wght-normal\.woff2")
_KINDS = {
    "js": ("modulepreload", "script"),
    "css": ("preload", "style"),
    "woff2": ("preload", "font"),
}


def with_preloads(page: str, path: str) -> str:
    manifest = settings.WORKBENCH_DIR / "manifest.json"
    if not (address := _ADDRESS.fullmatch(path)) or not manifest.exists():
        return page
    source, reads = _PAGES[address[1]]
    data = [("preload", "fetch", read.format(address[2])) for read in (*reads, "/api/me")]
    missing = [file for file in _files_of(manifest.read_bytes(), source) if file not in page]
    files = [(*_KINDS[file.rpartition(".")[2]], f"/{file}") for file in missing]
    links = format_html_join("", '<link rel="{}" as="{}" href="{}" crossorigin>', [*data, *files])
    return page.replace("</head>", f"{links}</head>", 1)


@lru_cache(maxsize=len(_PAGES))
def _files_of(manifest: bytes, source: str) -> list[str]:
    """A page's scripts and styles, from Vite's manifest, and then the fonts."""
    chunks, names = json.loads(manifest), [source]
    for name in names:
        names += [other for other in chunks[name].get("imports", ()) if other not in names]
    own = [file for name in names for file in (chunks[name]["file"], *chunks[name].get("css", ()))]
    return [*own, *(chunk["file"] for name, chunk in chunks.items() if _FONT.fullmatch(name))]
