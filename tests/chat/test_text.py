"""Whatever is in a title, a repository's name or a call, it stays text."""

import json
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.triggers.chat.cards import Button, Card, defang, exact_json
from agents.triggers.chat.feishu.layout import card_of
from agents.triggers.chat.slack.blocks import message_of
from agents.triggers.chat.slack.deliveries import as_typed
from tests.chat.feishu import Feishu
from tests.chat.slack import Slack
from tests.chat.steps import ME, all_sent
from tests.support.model import say

PIECES = ["<!channel>", "<!here|here>", "<!subteam^S1>", "<@U1>", "@everyone", "@here", "<at id=all></at>", "@_all"]
PIECES += ['<AT user_id="all">', "< at ", "<", "!", "@", "at", "here", "&lt;", ">", "\\", "\u200b", "\u202e", "\n"]
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=6).map("".join).filter(bool)


def texts_in(value):
    if isinstance(value, dict | list):
        return [text for each in (value.values() if isinstance(value, dict) else value) for text in texts_in(each)]
    return [value] if isinstance(value, str) else []


@settings(max_examples=40)
@given(hostile, hostile, hostile, hostile)
def test_no_text_of_a_card_can_ping(title, line, code, label):
    card = Card(title=title, lines=[line], code=code, buttons=[Button(label=label, action="stop 1")])
    for platform, body in ((Slack, message_of(card, "key")), (Feishu, card_of(card))):
        platform.view_of(body)  # which finds only literal text
        assert not [text for text in texts_in(body) if re.search(platform.PINGS, text, re.IGNORECASE)]
    assert not set("<>") & set(message_of(card, "key")["text"])


@settings(max_examples=60)
@given(st.dictionaries(hostile, hostile | st.just("\ud83d"), max_size=2))
def test_a_call_is_shown_exactly_and_visibly(value):
    shown = defang(exact_json(value))
    assert json.loads(shown) == value
    assert not [each for each in shown if each != "\n" and unicodedata.category(each)[0] == "C"]


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("a &lt;b&gt; &amp;amp; c", "a <b> &amp; c"),
        ("fix <http://setup.py|setup.py>", "fix setup.py"),
        (
            "<https://example.com/?a=1&amp;b|this> <https://example.com>",
            "this (https://example.com/?a=1&b) https://example.com",
        ),
        ("<!here> <#C1|general> <@U1>", "@here #general <@U1>"),
    ],
)
def test_slacks_markup_is_undone(sent, typed):
    assert as_typed(sent) == typed


def test_a_repositorys_name_a_title_and_an_answer_ping_nobody(chat, model, owner):
    ping = "<!channel> @here <at id=all></at>"
    owner.patch(f"/api/repos/{chat.repo}", {"name": ping})
    model.otherwise = say(ping)
    chat.say(ME, "Tell <at id=all></at> and @everyone", private=True)
    chat.say(ME, "Go", mention=True)
    assert "channel" in chat.awaited(chat.GROUP, "Finished").title
    assert "channel" in chat.awaited(chat.direct(ME), "The agent says").lines
    all_sent(chat)
    assert "everyone" in chat.everything_in(chat.direct(ME))
    assert not re.search(chat.PINGS, chat.everything_in(chat.GROUP) + chat.everything_in(chat.direct(ME)))
