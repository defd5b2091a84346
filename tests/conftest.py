"""One real server a test process: Daphne, Channels, Celery, PostgreSQL and Redis.

Each test gets a tenant of its own.
"""

import gc
import logging
import warnings
from contextlib import nullcontext

import pytest
from click.testing import CliRunner
from django.conf import settings
from hypothesis import settings as property_settings

from audit import rule_set
from countersign import storage
from countersign.cli import app
from countersign.roles import Process
from countersign.web.server import listen
from tenants.members import create_tenant
from tenants.scoping import tenant_scope
from tenants.tokens import create_token
from tests.support.api import PASSWORD, Client, unique
from tests.support.cluster import Cluster
from tests.support.mail import Mailbox
from tests.support.model import ScriptedModel, calls
from tests.support.origins import Origin
from tests.support.process import Installation
from tests.support.provider import Provider, running_provider

property_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=300)
property_settings.load_profile("seeded")

LONGEST = (
    "chaos/",
    "fuzzing/",
    "tenants/test_permissions",
    "e2e/",
    "platform/",
    "deploy/",
    "tenants/test_odd",
    "changes/",
)


def pytest_collection_modifyitems(items):
    """Files are dealt to the test processes in this order, so that none is left with a long one at the end."""
    items.sort(key=lambda item: [not item.nodeid.startswith(f"tests/{start}") for start in LONGEST])


@pytest.fixture(scope="session")
def server(django_db_blocker):
    """The server's URL. Its threads need committed rows, so tests are kept apart by tenant, not by rollback."""
    with settings.TEST_SERVICES or nullcontext(), django_db_blocker.unblock():
        rule_set.load_meanwhile()
        storage.migrate()
        listener = listen("127.0.0.1", 0)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        Process(listener, works=True, schedules=True).start()
        gc.freeze()  # as a server does, so that no collection walks the loaded modules
        yield url
        logging.disable()  # the server's threads outlive its database and its broker
        warnings.simplefilter("ignore")


@pytest.fixture(scope="session")
def make_tenant(server):
    """Gives the owner's client, which also has `username` (with the password PASSWORD), `slug` and `tenant_id`."""

    def make(username=None):
        member = create_tenant(unique("tenant"), username or unique("owner"))
        member.user.set_password(PASSWORD)
        member.user.save()
        with tenant_scope(member.tenant_id):
            client = Client(server, create_token(member, "test", actor=None)[1])
        client.username, client.slug, client.tenant_id = member.username, member.tenant.slug, member.tenant_id
        return client

    return make


@pytest.fixture
def owner(make_tenant):
    return make_tenant()


@pytest.fixture(scope="session")
def make_origin():
    return lambda files=None, **options: Origin(settings.LOCAL_REPO_ROOTS[0] / unique("origin"), files, **options)


@pytest.fixture(scope="session")
def issuer():
    with running_provider() as url:
        yield url


@pytest.fixture
def provider(issuer):
    return Provider(issuer)


@pytest.fixture
def model():
    scripted = ScriptedModel()
    yield scripted
    scripted.close()


@pytest.fixture
def act(model):
    """Has a session's agent make the calls, each a tool's name with its arguments. Gives their results."""

    def run(session, *wanted):
        model.script(calls(*wanted))
        session.run()
        return model.tool_results[-len(wanted) :]

    return run


@pytest.fixture
def mailbox(settings):
    """Sets mail up, with an SMTP server of this test's own."""
    with Mailbox() as started:
        settings.MAIL_SERVER = started.setting
        yield started


@pytest.fixture
def make_session(owner, model, make_origin):
    """Gives the owner's session, with the scripted model, on a new repository. It also has `origin` and `repo`."""
    owner.add_model(model, prices={"input": "3", "output": "15", "cache_read": "0.3"})

    def make(files=None, commands=None, **options):
        origin = make_origin(files, **options)
        repo = owner.connect(origin, commands=commands or {})
        session = owner.open_session(repo)
        session.origin, session.repo = origin, repo
        return session

    return make


@pytest.fixture
def install(tmp_path):
    """Gives a separate installation, whose server is killed after the test."""
    made = []

    def make(**options):
        options.setdefault("LOCAL_REPO_ROOTS", settings.LOCAL_REPO_ROOTS[0])
        made.append(Installation(tmp_path / unique("installation"), **options))
        return made[-1]

    yield make
    for installation in made:
        installation.kill()


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    """One `countersign up` on SQLite, for tests that leave it running. Idle for long, it costs more than a start."""
    installation = Installation(tmp_path_factory.mktemp("embedded"), LOCAL_REPO_ROOTS=settings.LOCAL_REPO_ROOTS[0])
    yield installation.up()
    installation.kill()


@pytest.fixture
def cluster(tmp_path):
    """PostgreSQL and Redis with nothing on them yet. Its leases are short, so that a test need not wait."""
    with Cluster(tmp_path, LOCAL_REPO_ROOTS=settings.LOCAL_REPO_ROOTS[0], LEASE_SECONDS=4) as started:
        yield started


@pytest.fixture
def operator(server, monkeypatch):
    """Runs `countersign` in this process, where Django is set up already and the database migrated."""
    for done in ("countersign.cli.database.load_django", "countersign.storage.migrate"):
        monkeypatch.setattr(done, lambda **_: None)
    monkeypatch.setattr("countersign.storage.only_migrator", nullcontext)
    return lambda *arguments: CliRunner().invoke(app, arguments)
