from datetime import timedelta

import pytest
from django.utils import timezone

from agents.triggers.automations import pushes, tasks
from agents.triggers.automations.models import Automation
from tenants.models import Job
from tenants.scoping import tenant_scope
from tests.support.waiting import wait_for


@pytest.fixture
def origin(make_origin):
    return make_origin({"README.md": "# Shop\n", "src/cart.py": "total = 1\n"})


@pytest.fixture
def repo(owner, model, origin):
    owner.add_model(model, prices={"input": "3", "output": "15"})
    return owner.connect(origin)


@pytest.fixture
def stored(owner):
    """Sets an automation's columns, as the passing of time would."""

    def update(automation, **columns):
        with tenant_scope(owner.tenant_id):
            Automation.objects.filter(pk=automation.id).update(**columns)

    return update


@pytest.fixture
def tick(owner):
    """A scheduler's turn, and all that workers do about it short of the runs."""

    def take_turn():
        began = timezone.now()
        tasks.tick()
        with tenant_scope(owner.tenant_id):
            # The server's own scheduler may have taken this turn, and not have committed yet.
            wait_for(lambda: not Automation.objects.filter(check_at__lte=began).exists())
            wait_for(lambda: not Job.objects.filter(kind__in=(tasks.TEND_JOB, pushes.LOOK_JOB), due_at=None).exists())

    return take_turn


@pytest.fixture
def fall_due(stored, tick):
    def make_due(automation, ago=timedelta()):
        stored(automation, next_at=(due := timezone.now() - ago), check_at=due)
        tick()

    return make_due


@pytest.fixture
def look(owner, repo, tick):
    def look_now():
        with tenant_scope(owner.tenant_id):
            pushes.look_soon(repo)
        tick()

    return look_now
