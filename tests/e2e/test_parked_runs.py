import pytest

from tests.support.model import Gate, call, say
from tests.support.waiting import wait_for_job


@pytest.mark.lengthy
def test_a_question_a_subagent_and_a_goal_each_outlive_the_server(install, model, make_origin):
    server = install().up()
    owner, gates = server.create_tenant(), [Gate(), Gate()]
    owner.add_model(model)
    session = owner.open_session(owner.connect(make_origin({"a.txt": "one\n"})))
    model.script(call("ask_user", question="Which?"), call("delegate", tasks=["Write two."]))
    model.script(call("edit_file", path="a.txt", old_text="one", new_text="one, two"))
    model.script(say("Lost.").held_by(gates[0]), say("Written."), say("Done."))
    model.script(say("Lost.").held_by(gates[1]), say("VERDICT: MET"))
    run = owner.post(f"{session.path}/run", {"prompt": "Go.", "goal": {"text": "It says two."}})["id"]

    (asked,) = wait_for_job(lambda: session.events("question_asked"))
    server.kill()
    server.up(port=server.port)
    owner.post(f"{session.path}/questions/{asked['data']['question_id']}", {"answer": "Two"})
    for gate in gates:
        gate.wait_until_reached()
        server.kill()
        server.up(port=server.port)
    assert (session.wait(run)["goal"]["status"], session.change.read("a.txt")) == ("met", "one, two\n")
    assert [each["tool"] for each in owner.audit(type="tool:call")] == [
        "ask_user",
        "delegate",
        "edit_file",
        "review_goal",
    ]
    assert len(owner.audit(type="agent.delegate")) == 2
