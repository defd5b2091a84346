"""The providers under real runs."""

import pytest

from tests.providers.talking import APIS
from tests.support import model_rules
from tests.support.model import Reply, call, calls, chunk, say

LEAK = say("<function=read_file>\n<parameter=path>\na.txt\n</parameter>\n</function>")


def test_a_session_goes_through_all_three_apis_and_back(make_session, owner, model):
    session = make_session({"a.txt": "0\n"})
    ids = {api: owner.add_model(model, api=api) for api in APIS}
    order = [*APIS, *APIS[1:]]
    for number, api in enumerate(order):
        model.rules = [model_rules.of_chat] * (api == APIS[0])
        edit = ("edit_file", {"path": "a.txt", "old_text": str(number), "new_text": str(number + 1)})
        model.script(calls(("read_file", {"path": "a.txt"}), edit).after_thinking(f"Thought {number}."), say("Done."))
        owner.patch(session.path, {"model_id": ids[api]})
        session.run()
        replayed = [each for each in range(5) if f"Thought {each}.".encode() in model.bodies[-1]]
        assert replayed == [each for each in range(number + 1) if order[each] == api]
    assert (session.change.read("a.txt"), model.refusals) == ("5\n", [])
    shown = [event["data"]["reasoning"] for event in session.events("message")]
    assert [each for each in shown if each] == [f"Thought {number}." for number in range(5)]


@pytest.mark.parametrize("finish", ["length", "stop", "tool_calls"])
def test_a_write_that_was_cut_off_stages_nothing(make_session, model, finish):
    session = make_session({"a.txt": "one\n"})
    model.script(calls(("write_file", '{"path": "a.txt", "content": "ha'), finish=finish))
    session.run()
    assert session.change.hunks() == []
    assert "smaller parts" in model.tool_results[0]


def test_the_calls_of_a_reply_that_failed_do_not_run(make_session, model):
    session = make_session({"a.txt": "one\n"})
    half = [chunk(content="Half"), *call("write_file", path="b.txt", content="x").parts[:1]]
    model.script(Reply([*half, {"error": {"type": "overloaded_error"}}]))
    session.run()
    assert (session.change.hunks(), len(session.events("retry"))) == ([], 1)
    assert "Half" not in model.everything_sent


def test_calls_written_as_text_are_asked_for_again_once_and_then_blamed_on_the_template(make_session, model):
    session = make_session({"a.txt": "one\n"})
    model.script(LEAK, call("read_file", path="a.txt"), LEAK, LEAK)
    error = session.run(expect="failed")["error"]
    assert (error["code"], "chat template" in error["detail"]) == ("calls_as_text", True)
    assert [message["content"].count("as text") for message in model.messages if message["role"] == "user"] == [0, 1, 1]
