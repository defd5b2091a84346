import os
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from countersign.cli import app
from countersign.client import Client
from tests.client.commands import Command, environment_for
from tests.client.relay import Relay
from tests.support.model import ScriptedModel

FILES = {"a.txt": "one\n", "b.txt": "two\n"}


@pytest.fixture(scope="package")
def shared_shop(make_tenant, make_origin):
    owner, model, origin = make_tenant(), ScriptedModel(), make_origin(FILES)
    owner.add_model(model, name="usual", prices={"input": "3", "output": "15"})
    repo = owner.connect(origin, name="shop", commands={"test": ["grep", "-q", "fixed", "a.txt"]})
    asks = {"effect": "ask", "tool": "delete_file", "reason": "Deleting needs a word."}
    owner.post("/api/policy/rules", asks)
    yield SimpleNamespace(owner=owner, model=model, origin=origin, repo=repo, url=owner.url)
    model.close()


@pytest.fixture
def shop(shared_shop):
    """A tenant with the repository `shop`, in which `delete_file` needs an approval. Its tests commit to branches."""
    shared_shop.model.replies.clear()
    shared_shop.model.bodies.clear()
    return shared_shop


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in ("CI", "COUNTERSIGN_URL", "COUNTERSIGN_TOKEN"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def client(shop):
    return Client(shop.url, shop.owner.token)


@pytest.fixture
def relay(server):
    with Relay(server) as started:
        yield started


@pytest.fixture
def countersign(shop):
    """Runs a command in this process, and asserts its exit code."""

    def invoke(*arguments, exits=0, input=None, url=shop.url, token=shop.owner.token):
        environment = {"COUNTERSIGN_URL": url, "COUNTERSIGN_TOKEN": token}
        done = CliRunner().invoke(app, list(map(str, arguments)), input, environment, catch_exceptions=False)
        assert done.exit_code == exits, done.output
        return done

    return invoke


@pytest.fixture
def launch(shop, tmp_path):
    """Starts a command in a process of its own."""
    started = []

    def start(*arguments, url=shop.url, token=shop.owner.token, variables=None, **options):
        started.append(Command(arguments, environment_for(tmp_path, url, token, **variables or {}), **options))
        return started[-1]

    yield start
    for command in started:
        command.close()
