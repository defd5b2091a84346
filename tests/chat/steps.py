from importlib.util import find_spec

import pytest

from agents.triggers.chat.models import ChatMessage
from agents.triggers.chat.waking import TELL_JOB
from tenants.models import Job
from tenants.scoping import tenant_scope
from tests.support.api import Session
from tests.support.linking import link
from tests.support.waiting import wait_for

ME, COLLEAGUE, STRANGER = "UME", "UCOLLEAGUE", "USTRANGER"
needs_lark = pytest.mark.skipif(find_spec("lark_oapi") is None, reason="The extra `feishu` is not installed.")


def add_member(chat, user, role="developer", level="propose"):
    client = chat.owner.add_person(role, chat.repo, level)
    link(client, chat.owner.tenant_id, chat.id, user)
    return client


def session_of(chat, client=None):
    """The one that the last delivery began or continued."""
    return Session(client or chat.owner, chat.last()["session_id"])


def all_sent(chat):
    chat.log()
    with tenant_scope(chat.owner.tenant_id):
        wait_for(lambda: not ChatMessage.objects.exclude(card="").exists(), "the outbox to empty")


def all_told(chat):
    """Each session's follower has ended or waits, and what it wanted is sent."""
    with tenant_scope(chat.owner.tenant_id):
        wait_for(lambda: not Job.objects.filter(kind=TELL_JOB, due_at=None).exists(), "the followers")
    all_sent(chat)
