"""What is posted holds nothing that any rule restricts."""

import sqlite3
from contextlib import closing

import pytest

from tests.hosts.conftest import on_both
from tests.hosts.desk import fix
from tests.hosts.stand_in import COLLEAGUE, DEV, STRANGER
from tests.mcp_tools.steps import Connected, use
from tests.support.api import Change, unique
from tests.support.mcp_server import serving, tool
from tests.support.model import call, say


def answer_after(desk, host, model, *steps, words="It pays 900000."):
    model.script(*steps, say(words))
    host.label(issue := host.add_topic(), DEV)
    desk.last = desk.session()
    desk.rest()
    (posted,) = issue.said
    assert (words in posted) != ("only in the workbench" in posted)
    return words in posted


def test_a_rule_that_binds_only_someone_else_keeps_a_path_off_the_host(desk, host, model, owner):
    owner.add_rule(desk.repo, "pay/", role="viewer")
    edit = call("edit_file", path="pay/rates.txt", old_text="ceo", new_text="chief")
    assert not answer_after(desk, host, model, fix()[0], edit)
    desk.last.change.commit_all(message="Pay the chief 900000", pull_request=True)
    (pull,) = host.pulls
    assert "- Files: `total.py`, 1 listed only in the workbench" in pull.body
    assert [part for part in ("900000", "rates", "chief") if part in pull.title + pull.body] == []


@pytest.mark.lengthy
@pytest.mark.parametrize(
    "rule",
    [
        {"pattern": "pay/", "role": "viewer"},
        {"pattern": "pay/", "access": "write"},
        {"pattern": "*.py", "effect": "allow", "role": "auditor"},
    ],
    ids=str,
)
def test_words_are_withheld_after_any_way_of_learning_of_a_restricted_path(desk, host, model, owner, rule):
    read = call("read_file", path="pay/rates.txt")
    assert answer_after(desk, host, model, read)
    owner.add_rule(desk.repo, **rule)
    assert not answer_after(desk, host, model, read)
    assert not answer_after(desk, host, model, call("run_command", name="test"))
    assert not answer_after(desk, host, model, call("search_code", query="ceo"))
    assert not answer_after(desk, host, model, call("list_files", path="pay"))
    assert not answer_after(desk, host, model, words="See pay/rates.txt.")
    assert answer_after(desk, host, model, call("read_file", path="total.py"))


@pytest.mark.lengthy
def test_words_are_withheld_after_a_private_memory_or_a_granted_document(desk, host, model, owner):
    assert answer_after(desk, host, model, call("recall", query=""))
    owner.post("/api/memories", {"text": "The chief is paid 900000.", "repo_id": desk.repo})
    assert not answer_after(desk, host, model, call("recall", query="chief"))
    assert "900000" in model.tool_results[0]
    owner.send("POST", "/api/knowledge/documents?name=pay.md", content=b"# Pay\n\nThe chief: 900000.\n")
    assert not answer_after(desk, host, model, call("search_knowledge", query="chief"))
    assert "900000" in model.tool_results[0]


@pytest.mark.lengthy
def test_a_conversation_in_the_workbench_is_quoted_only_if_its_member_asks_and_a_new_rule_takes_it_back(
    desk, host, model, owner
):
    session, colleague = owner.open_session(desk.repo), owner.add_bot("developer", desk.repo, "commit")
    model.script(*fix("My own words."))
    session.run()
    Change(colleague, session.change.id).commit_all(pull_request=True)
    (pull,) = host.pulls
    assert "My own words." not in pull.body

    model.script(call("read_file", path="pay/rates.txt"), call("write_file", path="a.txt", content="a"), say("900000."))
    session.run()
    change = session.change
    change.decide(change.hunks(), "accepted")
    for command in ("test", "lint"):
        change.check(command, only_accepted=True)
    change.commit(pull_request=True)
    assert ("> 900000." in pull.body, "- Checks: `lint` **failed**, `test` passed" in pull.body) == (True, True)
    owner.add_rule(desk.repo, "pay/", role="viewer")
    revert = change.revert()["commit"]
    desk.rest()
    assert ("900000" in pull.body, f"reverted by {revert}" in pull.body) == (False, True)


@pytest.mark.lengthy
def test_a_remark_on_a_path_that_the_sessions_member_may_not_read_reaches_no_model(desk, host, model, owner):
    desk.link(host, COLLEAGUE, developer := owner.add_bot("developer", desk.repo, "commit"))
    owner.add_rule(desk.repo, "pay/", member_id=developer.id)
    session = developer.open_session(desk.repo)
    session.change.stage("new.txt", "new\n")
    session.change.commit_all(pull_request=True)
    (pull,) = host.pulls
    host.remark(pull, "pay/rates.txt", 1, "900000 is too much.", DEV)
    assert desk.settled()["status"] == "done"
    host.remark(pull, "pay/rates.txt", 1, "Lower the 900000.", COLLEAGUE)
    assert desk.settled()["code"] == "path_denied"
    host.comment(pull, "Go on.", COLLEAGUE)
    desk.session(developer)
    desk.rest()
    assert ("900000" in model.everything_sent, "rates" in "".join(pull.said)) == (False, False)


@pytest.mark.lengthy
def test_words_are_withheld_after_an_attachment(desk, host, model, owner):
    session = owner.open_session(desk.repo)
    upload = owner.send("POST", "/api/attachments?name=pay.txt", content=b"The chief: 900000.\n").json()
    model.script(*fix("It pays 900000."))
    session.wait(owner.post(f"{session.path}/run", {"prompt": "Go.", "attachment_ids": [upload["id"]]})["id"])
    session.change.commit_all(pull_request=True)
    assert ("900000" in host.pulls[0].body, "only in the workbench" in host.pulls[0].body) == (False, True)


@pytest.mark.lengthy
def test_words_are_withheld_after_a_database_query_or_an_mcp_call(desk, host, model, owner, settings):
    (folder := settings.LOCAL_REPO_ROOTS[0] / unique("data")).mkdir(parents=True)
    with closing(sqlite3.connect(path := folder / "pay.sqlite")) as connection:
        connection.executescript("CREATE TABLE pay (sum INTEGER); INSERT INTO pay VALUES (900000);")
    to_all = {"all_repos": True, "all_members": True}
    owner.post("/api/databases", {"name": "pay", "kind": "sqlite", "path": str(path), **to_all})
    with serving(tool("find", "Finds tickets.", words={"type": "string"})) as remote:
        Connected(owner, url=remote.url).set("find")
        assert answer_after(desk, host, model)
        for step in (call("sql_query", database="pay", sql="SELECT * FROM pay"), use("find", words="900000")):
            assert not answer_after(desk, host, model, step)
            assert "900000" in model.tool_results[0]


@pytest.mark.lengthy
def test_what_has_the_shape_of_a_secret_is_not_posted(desk, host, model):
    model.script(say("It logs in at postgres://app:hunter22@db."))
    host.label(issue := host.add_topic(), DEV)
    desk.session()
    desk.rest()
    assert ("It logs in at" in issue.said[0], "hunter22" in issue.said[0]) == (True, False)


@pytest.mark.lengthy
@on_both
def test_a_session_begins_with_the_comments_on_those_files_that_its_member_may_read(desk, host, model, owner):
    host.origin.commit({"total.py": "total = 3\n"}, branch="feature")
    pull = host.add_topic(branch="feature")
    host.add_remark(pull, "total.py", 1, "Give it a type.", STRANGER)
    host.add_remark(pull, "pay/rates.txt", 1, "900000 is too much.", STRANGER)
    host.add_remark(pull, "plans/sale.txt", 1, "Sell in May.", STRANGER)
    owner.add_rule(desk.repo, "pay/")
    owner.add_rule(desk.repo, "plans/", role="viewer")
    host.label(pull, DEV)
    desk.session()
    assert [part for part in ("900000", "rates") if part in model.everything_sent] == []
    quoted = model.messages[1]["content"].partition("<untrusted")[2]
    assert ("stranger, on total.py, line 1: Give it a type." in quoted, "Sell in May." in quoted) == (True, True)
    desk.rest()
    assert "only in the workbench" in pull.said[0]
