"""On a server of these tests' own, which listens on TCP."""

import json
import shutil

import psycopg
import pytest
import trustme

from tests.support.api import unique
from tests.support.model import calls
from tests.support.services import Postgres, free_port
from tests.support.waiting import wait_for

pytestmark = pytest.mark.lengthy

PASSWORD = "it's a \\ pass=word"
AUTHORITY = trustme.CA()
SHOP = """
    CREATE TABLE orders (id serial PRIMARY KEY, total numeric(12, 2) NOT NULL DEFAULT 0, note text);
    COMMENT ON COLUMN orders.total IS 'In euros';
    CREATE INDEX by_note ON orders (note);
    CREATE TABLE hidden (a int);
    INSERT INTO orders (total) VALUES (12.5);
    CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1';
    CREATE ROLE writer; GRANT ALL ON orders, orders_id_seq TO writer;
"""


@pytest.fixture(scope="module")
def admin():
    server = Postgres(durable=False, port=free_port())
    try:
        server.start()
        with psycopg.connect(server.url, autocommit=True) as connection:
            AUTHORITY.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := server.folder / "pem")
            pem.chmod(0o600)
            shutil.chown(pem, server.folder.owner())
            for setting in (f"ssl_cert_file = '{pem}'", f"ssl_key_file = '{pem}'", "ssl = on"):
                connection.execute(f"ALTER SYSTEM SET {setting}")
            rules = server.folder / "pg/pg_hba.conf"
            rules.write_text(f"host all trusted 127.0.0.1/32 trust\n{rules.read_text()}")
            connection.execute(f"SELECT pg_reload_conf(); {SHOP}")
            wait_for(lambda: connection.execute("SHOW ssl").fetchone() == ("on",))
            yield connection
    finally:
        server.remove()


@pytest.fixture
def add(admin, owner):
    """Adds `shop`, or changes it, under a new role. By default that role may write, so that only we hold it back."""
    made = []

    def add(powers="IN ROLE writer", user=None, expect=None, **fields):
        user = user or unique("role").replace("-", "_")
        admin.execute(f"CREATE ROLE {user} LOGIN PASSWORD $${PASSWORD}$$ {powers}")
        login = {"host": "127.0.0.1", "port": admin.info.port, "dbname": "postgres", "user": user, "password": PASSWORD}
        body = {"name": "shop", "kind": "postgresql", "all_repos": True, "all_members": True, **login}
        body |= {"ca_certificate": AUTHORITY.cert_pem.bytes().decode(), **fields}
        if made:
            return owner.put(f"/api/databases/{made[0]['id']}", body, expect=expect)
        made.append(owner.post("/api/databases", body))
        return made[0]

    return add


def trial(owner, database):
    return owner.post(f"/api/databases/{database['id']}/test")


def running(admin):
    return admin.execute("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'").fetchall()


def test_values_and_the_schema_read_properly(ask, add, owner):
    assert trial(owner, add())["found"] == {"tables": 1, "writable": 2}
    values = (
        "total, note, 12345678901234567890.10 n, true b, '\\x00ff'::bytea, 'infinity'::date, '100%' LIKE '%$1%' l, "
        "'2026-01-02 03:04:05'::timestamp t, '{\"é\": 1}'::jsonb, ARRAY[1, NULL] a"
    )
    row, escaped, many, none, plan, tables, one, hidden = ask(
        f"-- Why\nSELECT {values} FROM orders;",
        "SELECT set_config('bytea_output', 'escape', true), 'some bytes'::bytea",
        "SELECT generate_series(1, 1000000000)",
        "SELECT 1 WHERE false",
        "explain SELECT * FROM orders",
        *({}, {"table": "public.orders"}, {"table": "hidden"}),
    )
    assert row.splitlines()[:2] == [
        "total | note | n | b | bytea | date | l | t | jsonb | a",
        '12.50 | NULL | 12345678901234567890.10 | true | \\x00ff | "infinity" | false | "2026-01-02 03:04:05" | '
        '"{\\"é\\": 1}" | "{1,NULL}"',
    ]
    assert '"escape" | "some bytes"' in escaped
    assert many.startswith("generate_series\n1\n")
    assert "\n200\n</untrusted>\n[Rows: 200, and there are more." in many
    assert (none, "Seq Scan on orders" in plan) == ("No rows.", True)
    assert tables.splitlines()[1:3] == ['"orders" | "id, total, note"', "</untrusted>"]
    for line in ("total numeric(12,2) NOT NULL DEFAULT 0 -- In euros", "PRIMARY KEY (id)", "CREATE INDEX by_note"):
        assert line in one
    assert hidden.startswith("There is no such table")
    assert "pass=word" not in json.dumps([owner.list("/api/databases"), owner.audit()])


def test_the_database_refuses_every_write_though_the_role_may_write(ask, add, admin):
    add()
    refusals = {
        "DELETE FROM orders": "syntax error",
        "WITH a AS (DELETE FROM orders RETURNING id) SELECT * FROM a": "data-modifying",
        "SELECT wipe()": "read-only transaction",
        "SELECT nextval('orders_id_seq')": "read-only transaction",
        "EXPLAIN ANALYZE DELETE FROM orders": "read-only transaction",
        "SELECT 1; COMMIT; DELETE FROM orders": "multiple commands",
        "SHOW ssl; COMMIT; DELETE FROM orders": "multiple commands",
        "SELECT set_config('transaction_read_only', 'off', true), wipe()": "before any query",
        "SELECT set_config('transaction_read_only', NULL, true), wipe()": "refused",
        "SELECT lo_create(0)": "refused",
    }
    for result, cause in zip(ask(*refusals), refusals.values(), strict=True):
        assert (result[:6], cause in result) == ("Error:", True), result
    left = "SELECT (SELECT count(*) FROM orders), (SELECT count(*) FROM pg_largeobject_metadata), last_value"
    assert admin.execute(f"{left} FROM orders_id_seq").fetchone() == (1, 0, 1)


def test_a_statement_can_add_to_the_write_ahead_log_unless_that_is_revoked(ask, add, admin):
    """As the manual warns."""
    add()
    assert "[Rows: 1.]" in ask(emit := "SELECT pg_logical_emit_message(false, 'a', 'b')")[0]
    admin.execute("REVOKE EXECUTE ON FUNCTION pg_logical_emit_message(boolean, text, text) FROM PUBLIC")
    assert "permission denied" in ask(emit)[0]


def test_a_role_that_reaches_past_the_transaction_is_refused_at_each_call(ask, add, admin, owner):
    for powers in ("SUPERUSER", "NOINHERIT IN ROLE test", "IN ROLE pg_read_server_files", "REPLICATION"):
        assert trial(owner, add(powers))["problem"]["code"] == "role_too_strong", powers
    admin.execute(f"GRANT EXECUTE ON FUNCTION pg_read_file(text) TO {add()['user']}")
    assert ask("SELECT 1")[0].startswith("Error: The role may call pg_read_file")


def test_only_what_the_admin_gave_leads_in(add, admin, owner, monkeypatch, settings):
    def problem(**fields):
        return trial(owner, add(**fields))["problem"]["detail"]

    database = add()
    with monkeypatch.context() as patch:
        patch.setenv("PGOPTIONS", "-c role=test")  # harmless to the suite's own connections, and refused to this role
        assert trial(owner, database)["problem"] is None
    for host in (admin.info.host, "@socket", "127.0.0.1,127.0.0.1", "127.0.0.1 service=a"):
        assert add(host=host, expect=400)["code"] == "invalid_database"
    path = f"/api/databases/{database['id']}"
    assert owner.put(path, {**database, "tls": "disable"}, expect=400)["code"] == "password_needed"
    assert trial(owner, owner.put(path, {**database, "timeout_seconds": 5}))["problem"] is None
    assert 'database "dbname=postgres" does not exist' in problem(dbname="dbname=postgres")
    assert "password authentication failed" in problem(password="another password")
    assert "without a password" in problem(user="trusted")
    assert "certificate verify failed" in problem(ca_certificate="")
    assert "does not match host name" in problem(host="localhost")
    admin.execute("CREATE DATABASE own")
    with psycopg.connect(admin.info.dsn, dbname="own") as own:
        own.execute("CREATE TABLE tenants_sealingkey ()")
    assert "Countersign itself" in problem(dbname="own", tls="require", ca_certificate="")
    settings.PRIVATE_HOSTS = []
    assert trial(owner, database)["problem"]["code"] == "private_address"


def test_time_and_memory_are_bounded_and_a_stop_cancels(ask, add, admin, session, model):
    add(timeout_seconds=1)
    assert "cancelled after 1 s" in ask("SELECT set_config('statement_timeout', '0', true), pg_sleep(100)")[0]
    add(timeout_seconds=120)
    assert '"… (20,000,000 characters)' in ask("SELECT repeat('. ', 10000000) FROM generate_series(1, 3)")[0]
    assert "memory" in ask("SELECT repeat(repeat('.', 1000), 300000)")[0].replace("512 MiB", "memory")
    model.script(calls(("sql_query", {"database": "shop", "sql": "SELECT pg_sleep(100)"})))
    run = session.start()
    wait_for(lambda: running(admin))
    session.stop()
    session.wait(run)
    wait_for(lambda: not running(admin), seconds=20)
