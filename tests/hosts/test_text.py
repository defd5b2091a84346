"""Reading mentions, and making text harmless to post."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from changes.hosts import mentions
from changes.hosts.gitea import Gitea
from changes.hosts.posting import code, one_line, quoted

PIECES = [*"@<>!#&;[]():`*_\\/ \n\r\x0b\u2028", "all", "1", "x64", "img src=a", "```", "close", ">>>", "-->", "commat"]
TEXTS = st.lists(st.sampled_from([*PIECES, "&#64;", "![a](b)", "<!-- countersign:"]), max_size=14).map("".join)


@pytest.mark.parametrize(
    ("text", "called"),
    [
        ("@bot fix it", True),
        ("Thanks, **@Bot**.", True),
        ("- [ ] ask @bot", True),
        ("> quoted\n\n@bot", True),
        ("> @bot fix it", False),
        ("> quoted\n@bot on a lazy line", False),
        (">>>\n\n@bot in GitLab's way\n\n>>>", False),
        ("```\r\n@bot\r\n```", False),
        ("~~~\n@bot", False),
        ("    @bot indented", False),
        ("Write `@bot` to call it.", False),
        ("<!-- @bot -->", False),
        ("Look <!-- @bot --> here", False),
        ("me@bot, @bot-two, @bot/team, @bot.two and https://example.com/@bot", False),
    ],
)
def test_a_mention_is_one_that_a_reader_would_see(text, called):
    assert ("bot" in mentions.read(text).mentioned) == called


@given(TEXTS)
def test_posted_text_pings_nobody_runs_nothing_and_stays_in_its_quotation(text):
    posted = f"### {one_line(text, 100)}\n\n{quoted(text, 100)}\n\n- {code(text)}\n\nThe end."
    drawn = MarkdownIt("commonmark").render(posted)
    assert not re.search(r"^\s*/|<!--", posted, re.MULTILINE)
    assert not re.search(r"@\w|#\d|<img|<a ", drawn)
    assert drawn.endswith("<p>The end.</p>\n")


def test_giteas_signature_is_taken_under_either_name():
    digest = "f7bc83f430538424b13298e6aa6fb143ef4d59a14946175997479dbc2d1a3cd8"
    body = b"The quick brown fox jumps over the lazy dog"
    given = [{"X-Gitea-Signature": digest}, {"X-Forgejo-Signature": digest}, {"X-Gitea-Signature": "é"}, {}]
    assert [Gitea.is_signed("key", headers, body) for headers in given] == [True, True, False, False]
