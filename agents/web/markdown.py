"""HTML as Markdown. It runs apart, since a page can be made to cost any amount of time or memory."""

import re

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

# What surrounds a documentation page's content, or repeats it: menus, pictures in code, and each heading's own link.
_LEFT_OUT = ["nav", "[role=navigation]", "[role=search]", "svg", "button", "select", ".headerlink", ".hash-link"]
_FRONT_MATTER = re.compile(r"\A---\n[^\n].*?\n---\n+", re.DOTALL)  # after a rule comes an empty line


def from_html(html: str, url: str) -> str:
    options = ConversionOptions(
        base_url=url,
        compact_tables=True,
        inline_data_media="alt_text_only",
        exclude_selectors=_LEFT_OUT,
        preprocessing=PreprocessingOptions(remove_forms=False),  # some sites put the whole page in one
    )
    result = convert(html, options)
    title = result.metadata.document.title if result.metadata else None
    text = _FRONT_MATTER.sub("", result.content or "").strip()
    parts = (
        title and text and f"Title: {title}",
        text,
        "[Parts of this page could not be read.]" * bool(result.warnings),
    )
    return "\n\n".join(filter(None, parts))
