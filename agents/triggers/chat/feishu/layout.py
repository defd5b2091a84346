"""A card in Feishu's card JSON 2.0. Its words are plain text, never Markdown."""

from typing import Any

from agents.triggers.chat.cards import Button, Card, defang, shorten

LONGEST_LABEL = 100
_COLOURS = {"plain": "default", "busy": "blue", "good": "green", "warn": "orange", "bad": "red"}


def card_of(card: Card) -> dict[str, Any]:
    elements: list[dict[str, Any]] = [
        {"tag": "div", "text": _text(text)} for text in ("\n".join(card.lines), card.code) if text
    ]
    if card.buttons:
        columns = [{"tag": "column", "width": "auto", "elements": [_button(each)]} for each in card.buttons]
        elements.append({"tag": "column_set", "flex_mode": "flow", "columns": columns})
    header = {"header": {"title": _text(card.title), "template": _COLOURS[card.tone]}} if elements else {}
    summary = {"content": defang(card.title)}  # for the list of chats, also if the card has no header
    return {
        "schema": "2.0",
        "config": {"update_multi": True, "enable_forward": False, "summary": summary},  # only shared cards update
        **header,
        "body": {"elements": elements or [{"tag": "div", "text": _text(card.title)}]},
    }


def _text(text: str) -> dict[str, Any]:
    return {"tag": "plain_text", "content": defang(text)}


def _button(button: Button) -> dict[str, Any]:
    opens = {"type": "open_url", "default_url": button.url}
    does = opens if button.url else {"type": "callback", "value": {"action": button.action}}
    label = _text(shorten(button.label, LONGEST_LABEL))
    return {"tag": "button", "text": label, "type": button.style, "behaviors": [does]}
