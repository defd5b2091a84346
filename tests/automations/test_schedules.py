from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone

from agents.triggers.automations import schedules
from agents.triggers.automations.models import Automation as Row
from tenants.queue.leases import Postponed
from tenants.scoping import tenant_scope
from tests.automations.steps import Automation
from tests.chat.slack import Slack
from tests.support.model import Gate, call, error, say

RARELY = "0 0 29 2 *"


def test_missed_times_make_one_run_as_its_member_whose_change_waits_for_review(owner, repo, origin, model, fall_due):
    bot, tip = owner.add_bot("developer", repo, "propose"), origin.tip()
    cron = f"{(timezone.now().minute + 30) % 60} * * * *"
    hourly = Automation(owner, repo, "schedule", "Tidy up.", cron=cron, member_id=bot.id)
    preview = owner.get("/api/automations/preview", cron=cron)
    assert (len(preview["times"]), preview["times"][0]) == (5, hourly.get()["next_at"])

    model.script(call("write_file", path="tidy.txt", content="Tidy.\n"))
    fall_due(hourly, timedelta(hours=3))
    (firing,) = hourly.wait(1)
    assert (firing["cause"], firing["status"], firing["result"]) == ("schedule", "succeeded", "staged")
    assert (firing["missed"], hourly.get()["next_at"]) == (3, preview["times"][0])
    session = bot.get(f"/api/agent/sessions/{firing['session_id']}")
    assert (session["member_id"], session["title"], hourly.prompt(firing)) == (bot.id, hourly.name, "Tidy up.")
    assert [each["change_id"] for each in owner.list("/api/reviews")] == [firing["change_id"]]
    assert origin.tip() == tip
    assert Decimal(firing["cost"]) == Decimal("0.0009")
    assert hourly.get()["last_30_days"] == {"runs": 1, "cost": firing["cost"]}
    assert [each["run_id"] for each in owner.audit(type="automation:fire")] == [firing["run_id"]]


def test_workers_that_saw_the_same_time_fire_once_and_not_after_an_edit(owner, repo, stored):
    schedule = Automation(owner, repo, "schedule", cron=RARELY, overlap="allow")

    def seen_as_due():
        stored(schedule, next_at=timezone.now(), check_at=None)
        with tenant_scope(owner.tenant_id):
            return Row.objects.select_related("member", "repository").get(pk=schedule.id)

    def fire(seen):
        try:
            with tenant_scope(owner.tenant_id):
                schedules.fire_if_due(seen)
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(fire, [seen_as_due()] * 3))
    stale = seen_as_due()
    schedule.edit(prompt="Something else.")
    with pytest.raises(Postponed):
        fire(stale)
    schedule.wait(1)


def test_a_time_during_a_run_is_skipped_and_shown(owner, repo, model, fall_due):
    schedule, gate = Automation(owner, repo, "schedule", cron=RARELY), Gate()
    model.script(say("Slow.").held_by(gate))
    assert schedule.run()["cause"] == "manual"
    fall_due(schedule)
    assert schedule.run(expect=409)["code"] == "overlap"
    gate.open()
    _, skipped = schedule.wait(2)
    assert (skipped["status"], skipped["problem"]["code"], skipped["run_id"]) == ("skipped", "overlap", None)
    assert datetime.fromisoformat(schedule.get()["next_at"]) > timezone.now()


def test_the_third_failure_in_a_row_pauses_it_and_tells_its_member(owner, repo, model, fall_due, tick):
    bot = owner.add_bot("developer", repo, "propose")
    schedule = Automation(bot, repo, "schedule", cron=RARELY)
    model.script(error(400), say("Done."))
    model.otherwise = error(400)
    for count, failures in enumerate((1, 0, 1, 2, 3), 1):
        fall_due(schedule)
        schedule.wait(count)
        tick()
        assert ((state := schedule.get())["failures"], state["paused"]) == (failures, failures == 3)
    assert (state["pause_reason"], state["next_at"]) == ("failing", None)
    (alert,) = bot.list("/api/alerts")
    assert (alert["kind"], alert["facts"]["automation_id"]) == ("automation", schedule.id)

    resumed = schedule.edit(paused=False)
    assert (resumed["paused"], resumed["failures"], resumed["problem"]) == (False, 0, None)
    assert datetime.fromisoformat(resumed["next_at"]) > timezone.now()


@pytest.mark.lengthy
def test_a_time_waits_for_an_unreachable_repository_but_not_for_ever(owner, repo, origin, stored, fall_due):
    schedule = Automation(owner, repo, "schedule", cron=RARELY)
    origin.path.rename(origin.path.with_suffix(".away"))
    fall_due(schedule)
    assert (schedule.history(), schedule.get()["problem"]["code"]) == ([], "repository_not_found")
    stored(schedule, problem_since=timezone.now() - timedelta(minutes=11))
    fall_due(schedule)
    (failed,) = schedule.wait(1)
    assert (failed["status"], failed["problem"]["code"], schedule.get()["failures"]) == (
        "failed",
        "repository_not_found",
        1,
    )


def test_it_reports_to_a_chat_and_goes_on_when_that_is_removed(owner, repo, fall_due):
    with closing(Slack()) as chat:
        chat.connect(owner)
        schedule = Automation(owner, repo, "schedule", cron=RARELY, chat_id=chat.id, channel=chat.GROUP)
        assert schedule.edit(channel="#general", expect=400)["code"] == "invalid_channel"
        fall_due(schedule)
        chat.awaited(chat.GROUP, "Finished")
        owner.delete(f"/api/chats/{chat.id}")
    schedule.edit(name="Unreported")
    fall_due(schedule)
    assert [row["status"] for row in schedule.wait(2)] == ["succeeded"] * 2


def test_an_automations_cost_is_that_of_its_runs_and_their_subagents(owner, repo, model):
    model.script(call("delegate", tasks=["Look."]))
    for _ in range(2):
        (last := Automation(owner, repo, "webhook", overlap="allow")).run()
        last.run()
        rows = last.wait(2)
    costs = [Decimal(each["last_30_days"]["cost"]) for each in owner.list("/api/automations")]
    assert costs == [Decimal("0.0018"), sum(Decimal(row["cost"]) for row in rows)]
