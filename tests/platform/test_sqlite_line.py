import threading

import pytest
from django.db import IntegrityError
from django.db.utils import ConnectionHandler

from countersign.sqlite import base
from countersign.sqlite.line import Line
from tests.support.waiting import wait_for


def test_turns_go_by_when_they_are_due_and_one_who_gave_up_has_none():
    line, order = Line(), []

    def take(due):
        assert line.enter(due, 60)
        order.append(due)
        line.leave()

    assert line.enter(9, 0)
    assert not line.enter(0, 0)
    threads = [threading.Thread(target=take, args=(due,)) for due in (3, 1, 2)]
    for thread in threads:
        thread.start()
    wait_for(lambda: len(line._waiting) == 3)
    line.leave()
    for thread in threads:
        thread.join()
    assert order == [1, 2, 3]
    assert line.enter(0, 0)


@pytest.mark.parametrize("end", ["commit", "rollback", "close"])
def test_a_writer_has_its_turn_for_a_statement_or_to_its_transactions_end(server, tmp_path, monkeypatch, end):
    class Own(Line):
        """The server's threads may be on SQLite too, and pass by."""

        def enter(self, due, patience):
            return threading.current_thread() is threading.main_thread() and super().enter(due, patience)

        def leave(self):
            (super() if threading.current_thread() is threading.main_thread() else shared).leave()

    shared = base._line
    monkeypatch.setattr(base, "_line", line := Own())
    database = ConnectionHandler({"default": {"ENGINE": "countersign.sqlite", "NAME": tmp_path / "db"}})["default"]
    run = database.cursor().execute
    run("CREATE TABLE numbers (n UNIQUE)")
    run("INSERT INTO numbers VALUES (1)")
    with pytest.raises(IntegrityError):
        run("INSERT INTO numbers VALUES (1)")
    run("BEGIN DEFERRED")  # as a backup reads
    assert not line._taken
    database.rollback()
    run("BEGIN IMMEDIATE")
    run("INSERT INTO numbers VALUES (2)")
    assert line._taken
    getattr(database, end)()
    assert not line._taken
