"""The map of definitions in the system prompt."""

import gc

import pytest

from agents.engine.weights import weigh_text
from changes.syntax.symbols import Symbol
from tests.changes.steps import edit
from tests.search.asking import answer

HEADING = "# Most used definitions"
FILES = {
    "core/money.py": "def round_price(price):\n    pass\n",
    "vault/merger.py": "def plan_takeover():\n    pass\n",
    **{f"app/part_{n}.py": f"round_price(plan_takeover())\ndef handle_part_{n}(request): ...\n" for n in range(40)},
}


def mapped(model):
    _, heading, rest = model.messages[0]["content"].partition(HEADING)
    return heading + rest


@pytest.fixture
def indexed(make_session, owner):
    def make(files):
        session = make_session(files)
        answer(owner, session.change.path, "price", "keywords")
        return session

    return make


def test_the_most_used_come_first_and_the_window_sets_how_many_follow(indexed, owner, model):
    repo = indexed(FILES).repo
    for window, most, expected in ((8000, 200, False), (200_000, 2000, True)):
        owner.open_session(repo, model_id=owner.add_model(model, context_window=window)).run()
        assert "core/money.py\n 1: def round_price(price)" in mapped(model)
        assert weigh_text(mapped(model)) <= most
        assert (mapped(model).count("handle_part_") == 40) is expected


@pytest.mark.lengthy
def test_it_stays_as_it_was_for_the_whole_session(indexed, act, model):
    session = indexed(FILES)
    act(session, edit("core/money.py", "round_price", "round_sum"))
    session.run()
    assert len({request["messages"][0]["content"] for request in model.requests}) == 1
    assert "def round_price" in mapped(model)


def test_a_hidden_file_leaves_the_map_as_if_it_were_not_there(indexed, owner, model):
    hidden = {"vault/uses.py": "handle_part_9(); handle_part_8()\ndef round_price(): ...\n"}
    maps = []
    for files in ({**FILES, **hidden}, {path: text for path, text in FILES.items() if "vault" not in path}):
        repo = indexed(files).repo
        owner.add_rule(repo, "vault/")
        owner.open_session(repo, model_id=owner.add_model(model, context_window=8000)).run()
        maps.append(mapped(model))
    assert maps[0] == maps[1] != ""


def test_what_it_quotes_counts_as_read_but_is_no_guide(indexed, owner):
    session = indexed(FILES)
    session.run()
    assert "core/money.py" in owner.audit(type="agent.context")[0]["detail"]["files_read"]
    assert session.events("context")[0]["data"]["files"] == []
    owner.add_rule(session.repo, "core/money.py")
    assert "new session" in session.run(expect="failed")["error"]["detail"]


@pytest.mark.lengthy
def test_a_few_files_need_none(indexed, model):
    indexed({"core/money.py": FILES["core/money.py"]}).run()
    assert mapped(model) == ""


def test_what_changes_with_a_commit_or_a_branch_comes_last_in_the_prompt(indexed, model):
    indexed({**FILES, "AGENTS.md": "Round half to even.\n"}).run()
    lasting, _, rest = model.messages[0]["content"].partition("# Branch\n")
    assert ("Round half to even." in lasting, " main" in lasting, "part_1" in lasting) == (True, False, False)
    assert rest.index("main") < rest.index("# Layout") < rest.index(HEADING)


def test_the_ranking_is_not_kept_once_the_map_is_drawn(indexed, model):
    indexed({**FILES, "app/rare.py": "def seldom_named(): ...\n"}).run()
    assert "seldom_named" in mapped(model)
    gc.collect()
    assert [each for each in gc.get_objects() if type(each) is Symbol and each.name == "seldom_named"] == []
