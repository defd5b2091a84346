import socket
from types import SimpleNamespace

import pytest

from tenants import egress
from tests.support.connection_test import pass_the_test
from tests.support.model import KEY


@pytest.fixture
def able(model):
    """A model that passes the connection test."""
    model.otherwise = pass_the_test
    return model


@pytest.fixture
def draft(model):
    return {"api": "openai-chat", "base_url": model.url, "model": "m", "api_key": KEY}


@pytest.fixture
def try_out(owner, draft):
    return lambda **fields: owner.post("/api/model-setup/test", draft | fields)


@pytest.fixture
def dead_url():
    with socket.socket() as held:  # bound but not listening, so it refuses
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """All that the egress rule can look up here. No name server is asked."""
    known = {"127.0.0.1": "127.0.0.1"}

    def look_up(host, *_, **__):
        if host not in known:
            raise socket.gaierror
        return [(0, 0, 0, "", (known[host], 0))]

    monkeypatch.setattr(egress, "socket", SimpleNamespace(getaddrinfo=look_up, SOCK_STREAM=0))
    return known
