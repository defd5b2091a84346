"""On the suite's own server, so that it is cheap enough for every run."""

import psycopg
import pytest
from django.conf import settings

from tests.support.api import unique

pytestmark = pytest.mark.skipif(not settings.TEST_SERVICES, reason="The suite runs on SQLite.")


def test_rows_are_read_a_write_fails_and_our_own_database_is_refused(ask, owner):
    server, name = settings.TEST_SERVICES.postgres, unique("shop").replace("-", "_")
    with psycopg.connect(server.url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'quiet-orchard-lantern'")
        admin.execute(f"CREATE DATABASE {name}")
    with psycopg.connect(server.url, dbname=name, autocommit=True) as shop:
        shop.execute(f"""
            CREATE TABLE orders AS SELECT generate_series(1, 201) id, 12.50 total; GRANT ALL ON orders TO {name};
            CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1'
        """)
    login = {"host": "127.0.0.1", "port": server.port, "user": name, "password": "quiet-orchard-lantern"}
    body = {"kind": "postgresql", "tls": "disable", "all_repos": True, "all_members": True, **login}
    owner.post("/api/databases", {**body, "name": "shop", "dbname": name})

    rows, write = ask("SELECT * FROM orders ORDER BY id", "SELECT wipe()")
    assert rows.startswith("id | total\n1 | 12.50\n")
    assert "\n200 | 12.50\n</untrusted>\n[Rows: 200, and there are more." in rows
    assert "cannot execute DELETE in a read-only transaction" in write
    own = owner.post("/api/databases", {**body, "name": "own", "dbname": "postgres"})
    assert owner.post(f"/api/databases/{own['id']}/test")["problem"]["code"] == "own_database"
