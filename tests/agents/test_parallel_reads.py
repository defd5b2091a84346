"""A reply's reads run side by side, and are logged in the order of its calls."""

import threading

from agents.tools.catalog import TOOLS
from tests.support.model import calls

FILES = {"a.txt": "alpha\n", "b.txt": "beta\n", ".env": "TOKEN=1\n"}


def search(query):
    return "search_code", {"query": query}


def test_searches_overlap_and_a_read_after_an_edit_sees_it(make_session, model, owner, monkeypatch):
    tool, meeting = TOOLS["search_code"], threading.Barrier(2, timeout=20)
    run = tool.run

    def run_together(self, around):
        meeting.wait()
        return run(self, around)

    monkeypatch.setattr(tool, "run", run_together)
    edit = "edit_file", {"path": "a.txt", "old_text": "alpha", "new_text": "gamma"}
    denied = "read_file", {"path": ".env"}
    model.script(calls(search("alpha"), search("beta"), denied, edit, search("alpha"), search("gamma")))
    session = make_session(FILES)
    session.run()
    starts = ("a.txt:1:alpha", "b.txt:1:beta", "Denied", "", "No matches", "a.txt:1:gamma")
    assert [result[: len(start)] for result, start in zip(model.tool_results, starts, strict=True)] == list(starts)
    called = [each["id"] for each in model.messages[2]["tool_calls"]]
    assert [event["data"]["call_id"] for event in session.events("tool_result")] == called
    records = [record for record in owner.audit() if record["type"] in ("tool:call", "tool:deny")]
    assert [record["detail"]["call_id"] for record in sorted(records, key=lambda record: record["seq"])] == called
