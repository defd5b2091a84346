import shutil
import sqlite3
import threading
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from agents.tools import apart
from tenants.models import SealingKey
from tenants.problems import TooMany
from tenants.scoping import tenant_scope
from tests.support.api import Session
from tests.support.model import KEY, calls
from tests.support.waiting import wait_for

OPEN = {"all_repos": True, "all_members": True}
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


def save(owner, path, id=None, expect=None, **fields):
    body = {"name": "shop", "kind": "sqlite", "path": str(path), **fields}
    return owner.put(f"/api/databases/{id}", body) if id else owner.post("/api/databases", body, expect=expect)


def test_rows_and_the_schema_read_properly(ask, owner, file):
    id = save(owner, file, **OPEN)["id"]
    values = f"NULL a, 'NULL' b, 1.5 c, x'00ff' d, 'é' || char(0, 10) e, CAST(x'ff' AS TEXT) f, CAST('{KEY}' AS BLOB) g"
    row, many, tables, one = ask(
        f"SELECT {values} FROM json_each('[1]');", COUNTING.format("i"), {}, {"table": "ORDERS"}
    )
    assert row.splitlines()[:2] == [
        "a | b | c | d | e | f | g",
        'NULL | "NULL" | 1.5 | \\x00ff | "é\\u0000\\n" | "\ufffd" | [redacted]',
    ]
    assert "\n199\n200\n</untrusted>\n[Rows: 200, and there are more." in many
    assert tables.splitlines()[1:3] == ['"broken" | NULL', '"orders" | "id, customer"']
    assert '"index" | "CREATE INDEX by_customer ON orders (customer)"' in one
    assert {record["detail"]["database_id"] for record in owner.audit(type="tool:result")} == {id}


def test_a_schema_may_use_json_and_text_indexes(ask, owner, file):
    save(owner, file, **OPEN)
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript("""
            CREATE TABLE notes (body, title AS (json_extract(body, '$.title')));
            INSERT INTO notes VALUES ('{"title": "Carts"}');
            CREATE VIRTUAL TABLE words USING fts5(word);
            CREATE VIEW titles AS SELECT title FROM notes UNION SELECT word FROM words;
        """)
    assert '"Carts"' in ask("SELECT * FROM titles")[0]


@pytest.mark.lengthy
def test_a_database_that_is_in_use_is_read_with_its_log_and_its_text_index(ask, owner, file):
    save(owner, file, **OPEN)
    with closing(sqlite3.connect(file)) as live:
        live.executescript(
            "PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE a USING fts5(b); INSERT INTO a VALUES ('c d')"
        )
        assert '"c d"' in ask("SELECT b FROM a WHERE a MATCH 'd'")[0]


def test_nothing_is_written_and_no_other_file_is_opened(ask, owner, file):
    save(owner, file, **OPEN)
    before, other = file.read_bytes(), shutil.copy(file, file.with_name("other"))
    refusals = {
        "WITH a AS (SELECT 1) DELETE FROM orders RETURNING id": "readonly database",
        "CREATE TEMP TABLE a (b)": "readonly database",
        "SELECT 1; SELECT 2": "one statement",
        f"ATTACH '{other}' AS other": "not authorized",
        f"VACUUM INTO '{other}-copy'": "refused",
        "PRAGMA journal_mode = WAL": "not authorized",
        "SELECT load_extension('a')": "not authorized to use function",
        "SELECT 1\0 WHERE 0": "sql: String should match",
    }
    for result, cause in zip(ask(*refusals), refusals.values(), strict=True):
        assert (result[:6], cause in result) == ("Error:", True), result
    assert (file.read_bytes(), len([*file.parent.iterdir()])) == (before, 2)


def test_a_file_must_be_under_the_roots_and_neither_in_a_repository_nor_our_own(owner, file, make_origin, tmp_path):
    checkout = make_origin({"payroll/pay.sqlite": file.read_bytes()}, checkout=True).path
    (link := file.with_name("link")).symlink_to(file)
    id = save(owner, link)["id"]

    def problem(target):
        link.unlink()
        link.symlink_to(target)
        return (owner.post(f"/api/databases/{id}/test")["problem"] or {}).get("code")

    assert problem(file) is None
    assert problem(shutil.copy(file, tmp_path)) == "path_not_allowed"
    assert problem(checkout / "payroll/pay.sqlite") == "database_in_repository"
    assert problem(file.parent) == "database_unreachable"
    (checkout / "link").symlink_to(file)
    assert save(owner, checkout / "link", name="b", expect=400)["code"] == "database_in_repository"
    with closing(sqlite3.connect(file)) as connection:
        connection.execute(f"CREATE TABLE {SealingKey._meta.db_table} (a)")
    assert problem(file) == "own_database"


def test_a_root_that_names_the_tenant_is_closed_to_the_others(owner, make_tenant, file, make_origin, settings):
    other, origin, root = make_tenant(), make_origin({"a.txt": "a\n"}), file.parent
    (own := root / owner.slug).mkdir()
    file, origin.path = file.rename(own / "shop"), origin.path.rename(own / "code")
    (root / other.slug).mkdir()
    (link := root / other.slug / "link").symlink_to(file)
    settings.LOCAL_REPO_ROOTS = [root / "{tenant}"]
    save(owner, file)
    owner.connect(origin)
    refusals = [save(other, path, expect=400) for path in (file, link)]
    refusals.append(other.post("/api/repos", {"name": "code", "url": str(origin.path)}, expect=400))
    assert {each["code"] for each in refusals} == {"path_not_allowed"}


def test_a_grant_needs_both_the_repository_and_the_member_and_binds_guests(ask, session, owner, file, model):
    guest = owner.add_bot("developer", session.repo, "commit")
    team = owner.post("/api/teams", {"name": "data", "member_ids": [guest.id]})["id"]
    owner.patch(session.path, {"shared": True})
    id = save(owner, file, all_members=True)["id"]
    assert "There is no tool sql_query" in ask("SELECT 1")[0]
    save(owner, file, id, repo_ids=[session.repo], team_ids=[team])
    save(owner, file, name="other", **OPEN)
    assert ask("SELECT 1") == ["Denied: No such database is granted here. Those that are: other."]

    save(owner, file, id, repo_ids=[session.repo], member_ids=[owner.id], team_ids=[team])
    assert "Ada" in ask("SELECT json_extract('{}', customer) FROM orders")[0]  # in an error
    assert Session(guest, session.id).events("tool_result")
    owner.delete(f"/api/teams/{team}")
    assert guest.get(f"{session.path}/events", expect=403)["code"] == "session_reads_more"

    owner.delete(f"/api/databases/{id}")
    asked = len(model.requests)
    session.run(expect="failed")
    assert len(model.requests) == asked


@pytest.mark.lengthy
def test_size_memory_and_time_are_bounded(ask, owner, file):
    save(owner, file, timeout_seconds=2, **OPEN)
    cells, wide, huge, slow = ask(
        f"SELECT printf('%.1995c', '.') || '{KEY}' || hex(zeroblob(5000000)), zeroblob(5000000)",
        COUNTING.format("hex(zeroblob(500))"),
        "SELECT hex(zeroblob(400000000))",
        COUNTING.format("count(*)"),
    )
    assert '.[reda"… (10,00' in cells
    assert "00… (5,000,000 bytes)" in cells
    assert ("[...]" in wide, "and there are more" in wide) == (False, True)
    assert huge == "Error: That takes more than 512 MiB. Ask for less."
    assert slow.startswith("Error: The statement was cancelled after 2 s.")


def test_only_so_many_readers_run_at_once(owner, file, monkeypatch):
    path = f"/api/databases/{save(owner, file)['id']}/test"
    monkeypatch.setattr(apart, "_places", places := threading.BoundedSemaphore(1))
    monkeypatch.setattr(apart, "SECONDS_FOR_A_PLACE", 0)
    assert owner.post(path)["found"] == {"tables": 2, "writable": 0}
    assert places.acquire(blocking=False)
    assert owner.post(path)["problem"]["code"] == "decoders_busy"


def test_one_tenant_cannot_take_every_reader(owner, make_tenant, file, monkeypatch):
    def trial(client):
        return client.post(f"/api/databases/{client.list('/api/databases')[0]['id']}/test")["problem"]

    other = make_tenant()
    save(owner, file)
    save(other, file)
    monkeypatch.setattr(apart, "SECONDS_FOR_A_PLACE", 0)
    with tenant_scope(owner.tenant_id), ExitStack() as held:
        with suppress(TooMany):
            while True:
                held.enter_context(apart._place(lambda: False))
        assert (trial(owner)["code"], trial(other)) == ("decoders_busy", None)
    assert trial(owner) is None


@pytest.mark.lengthy
def test_a_stop_ends_the_statement(session, owner, file, model):
    def readers():
        return [each for each in psutil.Process().children() if "agents.sql.sqlite:query" in each.cmdline()]

    save(owner, file, timeout_seconds=120, **OPEN)
    model.script(calls(("sql_query", {"database": "shop", "sql": COUNTING.format("count(*)")})))
    run = session.start()
    [reader] = wait_for(readers)
    session.stop()
    session.wait(run)
    assert not reader.is_running()
