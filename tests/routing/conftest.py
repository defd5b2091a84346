from dataclasses import dataclass

import pytest

from agents.running import routing
from tests.support.api import Client
from tests.support.model import ScriptedModel


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(routing, "FIRST_WAIT", 0.01)


@dataclass
class Fleet:
    """A tenant with a repository, whose models each have a server of their own."""

    owner: Client
    repo: str
    servers: list

    def add(self, name, **fields):
        self.servers.append(server := ScriptedModel())
        server.id = self.owner.add_model(server, name=name, **fields)
        return server

    def session(self, first, *fallbacks):
        return self.owner.open_session(self.repo, model_id=first.id, fallback_model_ids=[m.id for m in fallbacks])

    def route(self, *models, **fields):
        return self.owner.post("/api/model-routes", {"name": "route", "model_ids": [m.id for m in models], **fields})

    def allow(self, *models):
        self.owner.put(f"/api/repos/{self.repo}/models", {"model_ids": [model.id for model in models]})

    def health(self, model):
        return self.owner.get(f"/api/models/{model.id}/health")


@pytest.fixture(scope="module")
def origin(make_origin):
    return make_origin({"a.txt": "one\n"})


@pytest.fixture
def fleet(owner, origin):
    made = Fleet(owner, owner.connect(origin), [])
    yield made
    for server in made.servers:
        server.close()
