import json
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from agents.webhooks import announcing, delivering
from agents.webhooks.models import Delivery
from agents.webhooks.models import Webhook as Row
from tenants.models import Job
from tenants.scoping import tenant_scope
from tests.changes.steps import write
from tests.policy.steps import add_rule, answer, waiting
from tests.support.model import call, calls, say
from tests.support.receiver import receiving
from tests.support.waiting import wait_for, wait_for_job


@pytest.fixture
def receiver():
    with receiving(lambda body: (204, "")) as server:
        yield server


@pytest.fixture
def hook(owner, receiver):
    made = owner.post("/api/webhooks", {"url": f"{receiver.url}private-path"}, expect=201)
    return {**made, "path": f"/api/webhooks/{made['id']}"}


def settled(owner, hook):
    def log():
        deliveries = owner.list(f"{hook['path']}/deliveries")
        return all(each["status"] != "pending" for each in deliveries) and deliveries

    return wait_for_job(log)


def test_an_approval_a_run_and_a_commit_are_told_signed_and_without_content(owner, make_session, model, receiver, hook):
    session = make_session()
    only_commits = owner.post("/api/webhooks", {"url": receiver.url, "events": ["change.committed"], "enabled": False})
    add_rule(owner, "ask", tool="write_file")
    model.script(calls(write("merger.txt", "merger\n")), say("Wrote of the merger."))
    run = session.start("Write of the merger.")
    answer(owner, approval := waiting(owner))
    change = session.wait(run)["change_id"]
    assert owner.list(f"/api/webhooks/{only_commits['id']}/deliveries") == []
    owner.patch(f"/api/webhooks/{only_commits['id']}", {"enabled": True})
    session.run()
    commit = session.change.commit_all(message="The merger")["commit"]
    wait_for(lambda: len(receiver.received) == 5)

    ids = [each["id"] for each in reversed(settled(owner, hook))]
    ours = {headers["webhook-id"]: (body, headers) for body, headers in receiver.received}
    asked, finished, _, committed = (Webhook(hook["secret"]).verify(*ours[id]) for id in ids)
    assert (asked["type"], asked["data"]["approval_id"]) == ("approval.waiting", approval["id"])
    assert finished["type"] == "run.finished"
    assert finished["data"].items() >= {"run_id": run, "status": "succeeded", "change_id": change}.items()
    assert (committed["type"], committed["data"]["commit"]) == ("change.committed", commit)
    assert "merger" not in str(receiver.received)
    assert "private-path" not in json.dumps(owner.audit()), "a receiver's path may be its password"
    assert hook["secret"] not in json.dumps(owner.list("/api/webhooks"))


def test_a_failed_message_is_retried_then_alerted_and_can_be_sent_again(
    owner, make_session, model, receiver, hook, monkeypatch
):
    monkeypatch.setattr(delivering, "WAITS", (0, 0))
    statuses = iter((500, 302, 503, 200, 410))
    receiver.answer = lambda body: (next(statuses), "")
    model.script(call("delegate", tasks=["Look."]))  # a subagent's run makes no message
    make_session().run()
    (failed,) = settled(owner, hook)
    assert (failed["status"], [each["http_status"] for each in failed["attempts"]]) == ("failed", [500, 302, 503])
    assert owner.list("/api/webhooks")[0]["failing_since"]
    assert "It answered 503." in owner.list("/api/alerts")[0]["message"]

    secret = owner.post(f"{hook['path']}/secret")["secret"]
    owner.post(f"{hook['path']}/deliveries/{failed['id']}/redeliver", expect=202)
    assert settled(owner, hook)[0]["status"] == "delivered"
    assert len({(body, headers["webhook-id"]) for body, headers in receiver.received}) == 1
    assert Webhook(secret).verify(*receiver.received[-1]) == Webhook(hook["secret"]).verify(*receiver.received[-1])
    assert not owner.list("/api/webhooks")[0]["failing_since"]

    owner.post(f"{hook['path']}/secret", {"keep_old_hours": 0})
    owner.post(f"{hook['path']}/test", expect=202)
    settled(owner, hook)
    for old in (hook["secret"], secret):
        with pytest.raises(WebhookVerificationError):
            Webhook(old).verify(*receiver.received[-1])
    assert owner.post(f"{hook['path']}/test", expect=409)["code"] == "webhook_off"


def test_a_success_counts_whatever_its_body(owner, receiver, hook):
    receiver.answer, receiver.headers = lambda body: (200, "x" * 2**21), {"Content-Encoding": "gzip"}
    owner.post(f"{hook['path']}/test")
    assert settled(owner, hook)[0]["status"] == "delivered"


def test_a_receiver_that_asks_for_a_pause_gets_no_other_message_in_it(owner, receiver, hook):
    receiver.answer, receiver.headers = lambda body: (429, ""), {"Retry-After": "3600"}
    with tenant_scope(owner.tenant_id):
        with transaction.atomic():
            for _ in range(3):
                announcing.queue(Row.objects.get(), "run.finished", {}, timezone.now())
        wait_for(lambda: not Delivery.objects.filter(due_at__lt=timezone.now() + timedelta(minutes=50)).exists())
    assert len(receiver.received) == 1


def test_messages_wait_while_it_is_off(owner, receiver, hook):
    owner.patch(hook["path"], {"enabled": False})
    with tenant_scope(owner.tenant_id):
        announcing.queue(Row.objects.get(), "run.finished", {}, timezone.now())
        wait_for(lambda: not Job.objects.filter(kind=announcing.WEBHOOK_JOB).exists())
    assert receiver.received == []
    owner.patch(hook["path"], {"enabled": True})
    assert settled(owner, hook)[0]["status"] == "delivered"


def test_a_wait_is_the_schedules_or_the_receivers_if_that_is_longer_and_a_day_at_most():
    now = timezone.now()
    waits = [(delivering._next_time(0, asked) - now).total_seconds() for asked in (0, 120, 10**9)]
    assert [int(wait // 5) * 5 for wait in waits] == [5, 120, 86_400]


def test_a_url_keeps_the_egress_rule_when_saved_and_when_used(owner, receiver, hook, settings):
    settings.PRIVATE_HOSTS = []
    assert owner.post("/api/webhooks", {"url": receiver.url}, expect=400)["code"] == "private_address"
    assert owner.patch(hook["path"], {"url": "ftp://127.0.0.1"}, expect=400)["code"] == "invalid_url"
    owner.post(f"{hook['path']}/test")
    assert settled(owner, hook)[0]["attempts"][0]["problem"]["code"] == "private_address"
    assert receiver.received == []
