"""A card in Block Kit. Its words go in rich text, in which Slack reads no markup."""

from html import escape
from typing import Any

from agents.triggers.chat.cards import Button, Card, defang, shorten

LONGEST_LABEL = 75


def message_of(card: Card, key: str = "") -> dict[str, Any]:
    """The first block's id is `key`, by which a post can be found again. An update may not repeat a block's id."""
    words = [{**_text(card.title), "style": {"bold": True}}, *(_text(f"\n{line}") for line in card.lines)]
    parts = [{"type": "rich_text_section", "elements": words}]
    if card.code:
        parts.append({"type": "rich_text_preformatted", "elements": [_text(card.code)]})
    blocks: list[dict[str, Any]] = [{"type": "rich_text", "elements": parts, **({"block_id": key} if key else {})}]
    if card.buttons:
        blocks.append({"type": "actions", "elements": [_button(*each) for each in enumerate(card.buttons)]})
    return {"text": escape(defang(card.title), quote=False), "blocks": blocks, "parse": "none", "link_names": False}


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": defang(text)}


def _button(place: int, button: Button) -> dict[str, Any]:
    label = {"type": "plain_text", "text": shorten(defang(button.label), LONGEST_LABEL), "emoji": False}
    does = {"url": button.url} if button.url else {"value": button.action}
    style = {} if button.style == "default" else {"style": button.style}
    return {"type": "button", "action_id": f"button-{place}", "text": label, **does, **style}
