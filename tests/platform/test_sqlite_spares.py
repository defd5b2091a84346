"""A connection that is used again brings nothing of its last user with it."""

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler


@pytest.fixture
def connect(server, tmp_path):
    def connect():
        options = {"ENGINE": "countersign.sqlite", "OPTIONS": {"init_command": "PRAGMA journal_mode=WAL"}}
        database = ConnectionHandler({"default": {**options, "NAME": tmp_path / "db"}})["default"]
        database.connect()
        return database

    connect().cursor().execute("CREATE TABLE numbers AS VALUES (1), (2), (3)")
    return connect


def test_a_read_left_halfway_does_not_hold_the_next_user_in_the_past(connect):
    reader, writer = connect(), connect()
    lent, unfinished = reader.connection, reader.cursor()
    assert unfinished.execute("SELECT * FROM numbers").fetchone() == (1,)
    reader.close()
    writer.cursor().execute("DELETE FROM numbers")
    following = connect()
    assert following.connection is lent
    assert following.cursor().execute("SELECT count(*) FROM numbers").fetchone() == (0,)


def test_one_with_a_transaction_or_a_fault_is_not_used_again(connect):
    writing, faulty = connect(), connect()
    closed = [writing.connection, faulty.connection]
    writing.cursor().execute("BEGIN IMMEDIATE")
    with pytest.raises(OperationalError):
        faulty.cursor().execute("SELECT * FROM nowhere")
    writing.close()
    faulty.close()
    assert connect().connection not in closed
