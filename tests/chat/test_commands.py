import ast
from pathlib import Path
from string import Formatter

import pytest

from agents.triggers.chat import chinese, parsing
from tests.chat.steps import COLLEAGUE, ME, add_member, all_sent, session_of
from tests.support.linking import link_code


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("Help", ("help", "")),
        ("/list", ("list", "")),
        ("switch `0a1b2c3d`", ("switch", "0a1b2c3d")),
        ("`repos`", ("repos", "")),
        ("```switch 0a1b2c3d```", ("switch", "0a1b2c3d")),
        ("new: rename `a`", ("new", "rename `a`")),
        ("archive", ("archive", "")),
        ("new", ("new", "")),
        ("new: fix it\nnow", ("new", "fix it\nnow")),
        ("new in api: fix it", ("new", "in api: fix it")),
        ("切换0a1b2c3d", ("switch", "0a1b2c3d")),
        ("新建 在 api：修复", ("new", "在 api：修复")),
        ("list the callers", None),
        ("stop using floats", None),
        ("new feature: export", None),
        ("switch to the new parser", None),
        ("archive old invoices", None),
    ],
)
def test_a_command_is_the_whole_message(text, command):
    assert parsing.command_in(text) == command


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("In my api: fix: this", ("fix: this", "my api")),
        ("在api：修复", ("修复", "api")),
        ("in https://example.com the link is dead", ("in https://example.com the link is dead", "")),
        ("invoices: round them", ("invoices: round them", "")),
    ],
)
def test_a_task_may_name_its_repository(text, task):
    assert parsing.task_in(text) == task


def test_all_of_the_bots_words_have_chinese_with_the_same_values():
    trees = [ast.parse(path.read_text()) for path in Path(chinese.__file__).parent.glob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    spoken = {
        each.args[0].value for each in calls if ast.unparse(each.func) in ("voice", "turn.voice", "self.voice", "self")
    }
    assert spoken == set(chinese.WORDS)
    for pair in chinese.WORDS.items():
        english, translated = ({name for _, name, *_ in Formatter().parse(text) if name} for text in pair)
        assert english == translated, pair


def test_sessions_are_started_switched_and_archived(chat, owner, chat_origin):
    def tell(text):
        chat.say(ME, text, private=True)
        return chat.last()

    other = owner.connect(chat_origin, name="Web app")
    first, second = tell("Round the totals")["session_id"], tell("new in web app on main: Add a footer")["session_id"]
    assert owner.get(f"/api/agent/sessions/{second}")["repo_id"] == other
    assert tell("new in nowhere: Go")["code"] == "repository_unknown"
    assert tell(f"switch {first[:8]}")["status"] == "done"
    assert tell("Half up")["session_id"] == first
    assert tell("archive")["session_id"] == first
    assert tell("stop")["code"] == "no_session_here"
    assert tell("switch 000000")["code"] == "session_unknown"
    assert first in [record["detail"]["session_id"] for record in owner.audit(type="session:update")]


@pytest.mark.lengthy
def test_lists_go_by_direct_message_and_a_thread_stays_its_members(chat, owner, chat_origin):
    colleague = add_member(chat, COLLEAGUE)
    owner.connect(chat_origin, name="payroll")
    root = chat.say(ME, "Round the totals", mention=True)
    mine = session_of(chat).id
    chat.awaited(chat.GROUP, "Finished")
    chat.say(ME, "list", root=root)
    assert (
        chat.awaited(chat.direct(ME), "Your sessions").lines == f"{mine[:8]} · billing · Finished · Round the totals ←"
    )
    assert "totals" not in chat.everything_in(chat.GROUP)

    theirs = colleague.open_session(chat.repo).id
    for text in ("new: Go", f"switch {theirs}", "archive", "stop"):
        chat.say(COLLEAGUE, text, root=root, mention=True)
    for text in (f"switch {mine}", "in payroll: Go", "repos"):
        chat.say(COLLEAGUE, text, private=True)
    refusals = [*["thread_taken"] * 2, *["not_your_session"] * 2, "session_unknown", "repository_unknown", ""]
    assert [row["code"] for row in chat.log()[2:]] == refusals
    assert chat.awaited(chat.direct(COLLEAGUE), "Your repositories").lines == "billing (the default)"

    chat.say(ME, "archive", root=root)
    chat.awaited(chat.GROUP, f"Session {mine[:8]} is archived.")
    chat.say(ME, "Start afresh", root=root, mention=True)
    assert session_of(chat).id not in ("", mine)


@pytest.mark.lengthy
def test_a_reply_to_an_earlier_message_reaches_that_session(chat):
    root = chat.say(ME, "One", private=True)
    first, card = session_of(chat).id, chat.awaited(chat.direct(ME), "Finished")
    all_sent(chat)
    chat.say(ME, "new", private=True)
    for reply_to in (None, root, card.id, None):
        chat.say(ME, "More", private=True, root=reply_to)
    second, *rest = (row["session_id"] for row in chat.log()[2:])
    assert (second != first, rest) == (True, [first, first, second])


def test_the_bot_speaks_its_apps_language(platform, owner):
    platform.connect(owner, language="zh-CN")
    platform.say(ME, "帮助", private=True)
    assert list(platform.awaited(platform.direct(ME), "请先关联账号").buttons) == ["打开账号页面"]


@pytest.mark.lengthy
def test_a_direct_message_may_mention_the_bot_and_keep_a_pasted_codes_format(platform, owner):
    platform.connect(owner).say(ME, f"`link {link_code(owner)}`", private=True, mention=True)
    all_sent(platform)
    assert [(each.title, each.root) for each in platform.messages] == [(f"You are linked to {owner.username}.", "")]
