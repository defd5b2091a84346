from datetime import datetime, timedelta
from itertools import pairwise

import pytest

from tests.automations.steps import Automation
from tests.support.waiting import wait_for

pytestmark = pytest.mark.lengthy


def test_two_schedulers_and_two_workers_fire_each_time_once_and_one_carries_on_alone(cluster, model, make_origin):
    assert cluster.node("migrate").run("migrate").returncode == 0
    web, first, *_ = cluster.start("web", "scheduler", "scheduler", "worker", "worker")
    owner, origin = web.create_tenant(), make_origin({"a.txt": "one\n"})
    owner.add_model(model)
    repo = owner.connect(origin)
    schedules = [Automation(owner, repo, "schedule", cron="* * * * *", overlap="allow") for _ in range(5)]
    watcher = Automation(owner, repo, "push", overlap="allow")
    origin.commit({"a.txt": "two\n"})
    wait_for(lambda: all(each.history() for each in schedules), "the first minute", 120, pause=1)
    first.kill()
    wait_for(lambda: all(len(each.history()) > 1 for each in schedules) and watcher.history(), "the next", 120, 1)
    for each in schedules:
        each.edit(paused=True)
    histories = [each.history() for each in schedules]
    for rows in histories:
        times = [datetime.fromisoformat(row["due_at"]) for row in rows]
        assert {later - earlier for earlier, later in pairwise(times)} == {timedelta(minutes=1)}
    assert len(watcher.history()) == 1
    assert len(owner.list("/api/agent/sessions")) == sum(map(len, histories)) + 1


def test_a_delivery_outlives_a_server_that_is_killed_between_its_acknowledgement_and_its_run(
    install, model, make_origin
):
    server = install().up()
    owner = server.create_tenant()
    owner.add_model(model)
    repo = owner.connect(origin := make_origin({"a.txt": "one\n"}))
    hook = Automation(owner, repo, "webhook", "Number {{payload}}", overlap="allow")
    away = origin.path.rename(origin.path.with_suffix(".away"))  # so that no run can start yet
    for number in range(5):
        hook.deliver(number, f"msg-{number}")
    assert hook.history() == []
    server.kill()
    away.rename(origin.path)
    server.up(port=server.port)
    for number in range(10):
        assert hook.deliver(number, f"msg-{number}")["repeat"] == (number < 5)
    server.kill()  # and now in the midst of starting them
    server.up(port=server.port)
    rows = hook.wait(10)
    assert sorted(hook.prompt(row).split("\n")[1] for row in rows) == list("0123456789")
    assert ({row["status"] for row in rows}, len(owner.list("/api/agent/sessions"))) == ({"succeeded"}, 10)
