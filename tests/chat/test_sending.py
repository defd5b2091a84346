"""A platform that is slow, limits the rate or loses an answer, and a server that dies."""

import threading
import time

import pytest

from tests.chat.stand_in import lose_the_answer
from tests.chat.steps import COLLEAGUE, ME, STRANGER, all_sent, needs_lark
from tests.support.linking import link, link_code
from tests.support.waiting import wait_for


def held(reached, released):
    def fault(answer):
        made = answer()
        reached.set()
        released.wait(60)
        return made

    return fault


def test_a_lost_answer_does_not_double_the_message(platform, owner):
    link(owner, owner.tenant_id, platform.connect(owner).id, ME)
    root = platform.say(ME, "help", mention=True)
    all_sent(platform)
    platform.faults.extend([lose_the_answer] * 2)
    platform.say(ME, "help", mention=True, root=root)
    platform.press(STRANGER, "stop 1")
    all_sent(platform)
    assert (len(platform.shown(platform.GROUP)), len(platform.shown(platform.direct(STRANGER)))) == (2, 1)
    assert (list(platform.faults), owner.get(platform.path)["problem"]) == ([], None)


def test_a_429_quiets_the_whole_app_for_as_long_as_it_says(platform, owner):
    refused_at = []
    platform.connect(owner).faults.append(lambda answer: refused_at.append(time.time()) or platform.too_often(answer))
    for user in (ME, COLLEAGUE):
        platform.say(user, "Hello", private=True)
    all_sent(platform)
    assert [each.channel for each in platform.messages] == [platform.direct(ME), platform.direct(COLLEAGUE)]
    assert min(at for at, *_ in platform.calls if at > refused_at[0]) >= refused_at[0] + 1


def test_deliveries_are_answered_while_the_platform_hangs_and_an_unlinked_reader_gets_nothing(platform, owner):
    reached, released = threading.Event(), threading.Event()
    link(owner, owner.tenant_id, platform.connect(owner).id, ME)
    platform.faults.append(held(reached, released))
    platform.say(STRANGER, "Hello", private=True)
    assert reached.wait(60)
    platform.say(ME, "list", private=True)
    assert platform.last()["outcome"] == "A list was sent."
    owner.delete(f"/api/linked-accounts/{owner.list('/api/linked-accounts')[0]['id']}")
    released.set()
    all_sent(platform)
    assert platform.shown(platform.direct(ME)) == []


@pytest.mark.lengthy
def test_a_refused_message_is_reported_and_holds_up_no_other(platform, owner):
    platform.connect(owner).GROUP = platform.CLOSED_GROUP
    platform.say(STRANGER, "Hello", mention=True)
    all_sent(platform)
    assert owner.get(platform.path)["problem"]["code"] == "chat_channel_closed"
    platform.say(STRANGER, "Hello", private=True)
    all_sent(platform)
    assert (len(platform.messages), owner.get(platform.path)["problem"]) == (1, None)


@pytest.mark.lengthy
def test_a_burst_is_spread_out_and_a_stranger_cannot_cause_one(platform, owner):
    link(owner, owner.tenant_id, platform.connect(owner).id, ME)
    for user in [ME, STRANGER] * 7:
        platform.say(user, "help", private=True)
    all_sent(platform)
    assert len(platform.shown(platform.direct(ME))) == 7
    assert len(platform.shown(platform.direct(STRANGER))) <= 2  # the minute may turn
    assert platform.calls[-1][0] - platform.calls[0][0] > 4


@pytest.mark.lengthy
def test_a_server_killed_while_it_posts_goes_on_with_that_message(platform, install, model, chat_origin):
    reached, released, server = threading.Event(), threading.Event(), install().up()
    owner = server.create_tenant()
    owner.add_model(model)
    owner.connect(chat_origin)
    platform.connect(owner).say(ME, f"link {link_code(owner)}", private=True)
    platform.awaited(platform.direct(ME), "You are linked")
    platform.faults.append(held(reached, released))
    root = platform.say(ME, "Go", mention=True)
    assert reached.wait(60)
    server.kill()
    released.set()
    server.up(port=server.port)
    platform.say(ME, "Go", mention=True, id=root)
    wait_for(lambda: len(platform.shown(platform.GROUP)[0].views) > 1, "the update")
    assert platform.shown(platform.GROUP) == [platform.awaited(platform.GROUP, "Finished")]
    assert len(owner.list("/api/agent/sessions")) == 1


@pytest.mark.lengthy
@needs_lark
def test_a_feishu_group_without_threads_gets_a_plain_reply(feishu, owner):
    feishu.connect(owner).has_threads = False
    root = feishu.say(STRANGER, "Hello", mention=True)
    all_sent(feishu)
    assert [(each.title, each.root) for each in feishu.messages] == [("Link your account first", root)]
