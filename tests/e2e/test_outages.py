"""PostgreSQL or Redis goes away, and no process is started again."""

import pytest

from tests.changes.steps import edit
from tests.support.model import Gate, calls, say
from tests.support.waiting import wait_for


@pytest.fixture
def session(cluster, model, make_origin):
    web, *_ = cluster.start("web", "worker", "scheduler")
    owner = web.create_tenant()
    owner.add_model(model)
    return owner.open_session(owner.connect(make_origin({"a.txt": "x\n"})))


def failing(client):
    return client.send("GET", "/health/ready").json().get("failing", [])


def until(events, type):
    return next(event for event in (each.json() for each in events) if event["type"] == type)


@pytest.mark.lengthy
def test_a_reply_waits_for_postgresql_and_its_watcher_stays_connected(cluster, session, model):
    owner, gate = session.client, Gate()
    model.script(calls(edit("a.txt", "x", "x1")).held_by(gate))
    with session.stream() as events:
        session.start()
        gate.wait_until_reached()
        session.steer("Acknowledged.")
        cluster.postgres.kill()
        wait_for(lambda: failing(owner) == ["database"], "readiness to say so")
        wait_for(lambda: all("work waits" in node.output for node in cluster.nodes), "each process to notice")
        assert session.steer("Refused.", expect=503)["code"] == "unavailable"
        gate.open()
        cluster.postgres.start()
        assert until(events, "session_end")["data"]["status"] == "succeeded"
    wait_for(lambda: not failing(owner), "readiness")
    assert (session.change.read("a.txt"), len(model.bodies)) == ("x1\n", 2)
    assert [message["content"] for message in model.messages if message["role"] == "user"] == ["Go.", "Acknowledged."]


@pytest.mark.parametrize(("lose", "restore"), [("kill", "start"), ("freeze", "thaw")])
@pytest.mark.lengthy
def test_without_redis_runs_go_on_and_can_be_stopped_and_new_ones_wait(cluster, session, model, lose, restore):
    owner, gates = session.client, [Gate(), Gate()]
    model.script(say("Never.").held_by(gates[0]), say("Live ", "again.").held_by(gates[1], after=1))
    session.start()
    gates[0].wait_until_reached()
    getattr(cluster.redis, lose)()
    assert failing(owner) == ["redis"]
    with session.stream() as events:
        session.stop()
        assert until(events, "session_end")["data"]["status"] == "stopped"
        run_id = session.start()
        getattr(cluster.redis, restore)()
        gates[1].wait_until_reached()
        gates[1].open()
        assert session.wait(run_id)["status"] == "succeeded"

        cluster.redis.client.flushall()
        wait_for(lambda: len(cluster.redis.client.pubsub_channels("*__group__*")) == 2, "both subscriptions")
        model.script(say("Streamed.").held_by(gate := Gate(), after=1))
        session.start()
        assert next(e for e in events if "Streamed." in e.data).json()["type"] == "delta"
        gate.open()
    assert failing(owner) == []
