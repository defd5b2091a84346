import sqlite3
from contextlib import closing

import pytest

from tests.support.api import unique
from tests.support.model import calls


@pytest.fixture
def session(make_session):
    return make_session()


@pytest.fixture
def ask(session, model):
    """Puts statements, or the arguments of sql_schema, to the database `shop`. Gives what the model was told."""

    def ask(*wanted):
        made = [("sql_schema", each) if isinstance(each, dict) else ("sql_query", {"sql": each}) for each in wanted]
        model.script(calls(*((tool, {"database": "shop", **arguments}) for tool, arguments in made)))
        session.run()
        return [text.replace('<untrusted source="database shop">\n', "") for text in model.tool_results[-len(made) :]]

    return ask


@pytest.fixture
def file(settings, server):
    (folder := settings.LOCAL_REPO_ROOTS[0] / unique("data")).mkdir(parents=True)
    with closing(sqlite3.connect(path := folder / "shop?#.sqlite")) as connection:
        connection.executescript("""
            CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT);
            CREATE INDEX by_customer ON orders (customer);
            CREATE VIEW broken AS SELECT * FROM gone;
            INSERT INTO orders VALUES (1, 'Ada');
        """)
    return path
