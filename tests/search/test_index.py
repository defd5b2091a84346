"""The index: what it costs, what it says while it is built, and that it changes no answer."""

import fcntl
import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.conf import settings

from changes.search import index, keeping, lines
from tests.search.asking import answer, paths, places, search
from tests.support.made_up import github_token
from tests.support.model import KEY
from tests.support.waiting import wait_for

MODES = ("text", "definitions", "references", "keywords")


def stores(repo):
    return list(settings.DATA_DIR.glob(f"mirrors/*/{repo}.git/search/*-*"))


def documents(repo):
    with closing(sqlite3.connect(stores(repo)[0] / "tables")) as db:
        return db.execute("SELECT count(*) FROM documents").fetchone()[0]


def sources(count, name="part"):
    return {f"src/{name}_{n}.py": f"def {name}_{n}():\n    return shared()\n" for n in range(count)}


def test_a_commit_or_a_staged_edit_adds_only_its_own_blobs(make_session, owner):
    session = make_session(sources(10))
    url = f"/api/repos/{session.repo}"
    assert (len(paths(owner, url, "shared")), documents(session.repo)) == (10, 10)
    session.origin.commit({"src/part_1.py": "def fresh(): ...\n", "copy.py": session.origin.read("src/part_2.py")})
    assert places(owner, url, "fresh", "definitions") == ["src/part_1.py:1"]
    assert paths(owner, url, "part_2", "definitions") == ["copy.py", "src/part_2.py"]
    assert (paths(owner, url, "part_1", "definitions"), documents(session.repo)) == ([], 11)
    session.change.stage("new.py", "def staged(): ...\n")
    assert (paths(owner, session.change.path, "staged", "definitions"), documents(session.repo)) == (["new.py"], 12)


@pytest.mark.lengthy
def test_while_it_is_built_text_is_whole_and_the_rest_says_how_far_it_is(make_session, owner, model, act, monkeypatch):
    monkeypatch.setattr("agents.tools.searching.PATIENCE", 0)
    monkeypatch.setattr("agents.api.search.views.PATIENCE", 0)
    for module in (index, lines):
        monkeypatch.setattr(module, "FEW_FILES", 5)
    first = make_session(sources(1, "old"))
    url = f"/api/repos/{first.repo}"
    assert owner.get(f"{url}/index") == {"files": 1, "indexed": 1, "embedded": None, "problem": None}
    first.origin.commit({**sources(25), ".env": "A=1\n"})
    with (stores(first.repo)[0] / "building").open("w") as held:  # as if another process were slow at it
        fcntl.flock(held, fcntl.LOCK_EX)
        assert places(owner, url, "part_24", "text") == ["src/part_24.py:1"]
        early = owner.get(f"{url}/search", q="shared", mode="references")
        assert (len(early["results"]), early["index"]) == (
            1,
            {"files": 26, "indexed": 1, "embedded": None, "problem": None},
        )
        (told,) = act(owner.open_session(first.repo), search("part_24", "definitions"))
        assert "Only 1 of 26 files are indexed yet" in told
        assert "Most used" not in model.everything_sent
    assert places(owner, url, "part_24", "definitions") == ["src/part_24.py:1"]


def test_text_is_found_through_the_index_just_as_without_it(make_session, owner, monkeypatch):
    chance = random.Random(1)
    pieces = ["a", "b", "Ab", " ", "\n", "\n", "\r\n", "\f", "\u2028", "退", "é"]
    files = {f"d{n % 3}/f{n}": "".join(chance.choices(pieces, k=chance.randrange(12))) for n in range(40)}
    session = make_session({**files, "d0/bin": b"\0ab", "d1/key": f"a {github_token()}\n", "d2/old": b"a\xe9b\n"})
    session.change.stage("d1/new", "ab\n")
    url = session.change.path
    answer(owner, url, "a", "keywords")
    plain = ["ab", "Ab", "a\nb", "退", "\n\n", "ghp_", "redacted"]
    patterns = ["^a", "b$", "^$", r"\Aa", r"b\z", r"(?s)b.*退", r"a\s+b", "(?-m)^b", r"\bb\b", "[^ab]{3}", r"\n$"]
    queries = [{"q": q, "regex": q in patterns, "path": path} for q in plain + patterns for path in ("", "d1")]
    without = [owner.get(f"{url}/search", **query) for query in queries]
    monkeypatch.setattr(lines, "FEW_FILES", 0)
    assert [owner.get(f"{url}/search", **query) for query in queries] == without
    assert sum(bool(each["results"]) for each in without) > len(queries) / 2


def test_a_hidden_file_changes_no_order_and_no_count(owner, make_origin):
    """By the statistics of all files, apple would be the commoner word, and the two would change places."""
    shown = {"a.py": "def apple(): ...\n", "b.py": "def berry(): apple\n", "c.py": "berry\n", "d.py": "berry\n"}
    hidden = {f"vault/{n}.py": f"def apple(): apple({n})\n" for n in range(120)}
    member, answers = None, []
    for files in (shown, {**shown, **hidden}):
        repo = owner.connect(make_origin(files))
        answer(owner, url := f"/api/repos/{repo}", "apple", "keywords")
        owner.add_rule(repo, "vault/", role="developer")
        member = owner.add_bot("developer", repo, "read")
        answers.append([answer(member, url, q, mode) for mode in MODES for q in ("apple", "apple berry", "vault")])
        answers[-1].append(member.get(f"{url}/index"))
    assert answers[0] == answers[1]
    assert member.get(f"{url}/outline", path="vault/1.py", expect=403)["code"] == "path_denied"


@pytest.mark.parametrize("secret", [github_token(), KEY])
def test_no_mode_shows_the_agent_a_secret_or_matches_part_of_one(make_session, act, monkeypatch, secret):
    monkeypatch.setattr(lines, "FEW_FILES", 0)
    session = make_session({"a.py": f'VALUE = "{secret}"\n'})
    probes = [search(secret[-10:], "text"), search(secret, "keywords"), search(secret[-10:], "keywords")]
    shows = [search("VALUE", mode) for mode in ("text", "definitions", "keywords")]
    results = act(session, *probes, *shows, ("outline_file", {"path": "a.py"}))
    assert [result.startswith("No matches") for result in results[:3]] == [True] * 3
    assert ['VALUE = "[redacted:' in result for result in results[3:]] == [True] * 4


def test_each_repository_has_its_own_and_it_goes_with_the_repository(make_tenant, make_origin):
    origin, tenants = make_origin(sources(2)), [make_tenant(), make_tenant()]
    repos = [owner.connect(origin) for owner in tenants]
    for owner, repo in zip(tenants, repos, strict=True):
        assert len(paths(owner, f"/api/repos/{repo}", "shared")) == 2
        assert owner.tenant_id in stores(repo)[0].parts
    tenants[0].delete(f"/api/repos/{repos[0]}")
    assert [len(stores(repo)) for repo in repos] == [0, 1]


def test_a_fetched_repository_is_indexed_unasked_but_for_what_nobody_may_read(owner, make_origin):
    repo = owner.connect(make_origin({**sources(25), ".env": "A=1\n"}))
    assert wait_for(lambda: (count := documents(repo)) >= 25 and count) == 25


@pytest.mark.parametrize("lost", ["tables", "texts", ""])
def test_a_damaged_or_removed_index_is_built_again_and_text_does_without(owner, make_origin, monkeypatch, lost):
    monkeypatch.setattr(lines, "FEW_FILES", 0)
    repo = owner.connect(make_origin(sources(3)))
    before = answer(owner, url := f"/api/repos/{repo}", "shared", "keywords")
    if lost:
        (stores(repo)[0] / lost).write_bytes(b"?")
    else:
        shutil.rmtree(stores(repo)[0].parent)
    assert len(paths(owner, url, "shared", "text")) == 3
    assert answer(owner, url, "shared", "keywords") == before


@pytest.mark.lengthy
def test_old_versions_do_not_pile_up_for_ever(make_session, owner, monkeypatch):
    monkeypatch.setattr(keeping, "SPARE_DOCUMENTS", 0)
    session = make_session({"a.py": ""})
    for number in range(6):
        session.change.stage("a.py", f"def version_{number}(): ...\n")
        assert paths(owner, session.change.path, f"version_{number}", "definitions") == ["a.py"]
    assert documents(session.repo) <= 3


def test_searches_side_by_side_on_a_new_index_agree(owner, make_origin, monkeypatch):
    monkeypatch.setattr(index, "VIEWS_KEPT", 1)
    url = f"/api/repos/{owner.connect(make_origin(sources(15)))}"
    with ThreadPoolExecutor(6) as threads:
        found = list(threads.map(lambda _: paths(owner, url, "shared", "references"), range(6)))
    assert found == [sorted(sources(15))] * 6
