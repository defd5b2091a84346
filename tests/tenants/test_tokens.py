"""A token's scopes, expiry and last use."""

import json
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from agents.live import following
from tenants import tokens
from tenants.authentication import token_holder
from tenants.models import Token
from tenants.scoping import tenant_scope
from tenants.tokens import hash_token
from tests.support.api import Client, Session


def mint(maker, **limits):
    made = maker.post("/api/tokens", {"name": "test", **limits})
    client = Client(maker.url, made["token"])
    client.made = made
    return client


def in_days(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


def alter(owner, client, **fields):
    with tenant_scope(owner.tenant_id):
        Token.objects.filter(pk=client.made["id"]).update(**fields)


def socket_of(client, session):
    url = f"{client.url.replace('http', 'ws')}/ws/agent/sessions/{session.id}"
    return connect(url, additional_headers={"Authorization": f"Bearer {client.token}"}, proxy=None)


def test_each_scope_opens_its_part_of_an_owners_rights(make_session, owner):
    session = make_session({"a": ""})
    change = session.change.path
    calls = {
        "browse": ("GET", f"/api/repos/{session.repo}/tree"),
        "rename": ("PATCH", session.path, {"title": "Title"}),
        "stage": ("PUT", f"{change}/files", {"path": "b", "content": "b"}),
        "commit": ("POST", f"{change}/commit", {"message": "Message", "version": "stale"}),
        "audit": ("GET", "/api/audit"),
        "grants": ("GET", f"/api/repos/{session.repo}/grants"),
        "teams": ("POST", "/api/teams", {"name": "team"}),
    }
    opened = {}
    for scope in ("read", "propose", "commit", "audit", "admin"):
        client = mint(owner, scopes=[scope])
        answers = {name: client.send(*call) for name, call in calls.items()}
        opened[scope] = [name for name, answer in answers.items() if answer.status_code != 403]
        assert {each.json()["code"] for each in answers.values() if each.status_code == 403} <= {"scope_missing"}
    assert opened == {
        "read": ["browse"],
        "propose": ["browse", "rename", "stage"],
        "commit": ["browse", "rename", "stage", "commit"],
        "audit": ["browse", "audit"],
        "admin": list(calls),
    }


def test_a_scope_adds_nothing_to_a_role(owner):
    assert mint(owner.add_bot("developer"), scopes=["admin"]).get("/api/audit", expect=403)["code"] == "role_forbids"


def test_a_reading_token_gives_no_commands_over_a_socket(make_session, owner):
    with socket_of(mint(owner, scopes=["read"]), make_session({"a": ""})) as socket:
        for command in ("run", "stop"):
            socket.send(json.dumps({"type": command, "prompt": "Go."}))
            assert json.loads(socket.recv(30))["data"]["code"] == "scope_missing"


def test_a_token_makes_none_that_is_wider_or_lasts_longer(owner):
    parent = mint(owner, scopes=["commit"], expires_at=in_days(2))
    child = mint(parent, scopes=None, expires_at=None).made
    assert (child["scopes"], child["expires_at"]) == (["read", "propose", "commit"], parent.made["expires_at"])
    assert mint(parent, scopes=["read"], expires_at=in_days(1)).made["scopes"] == ["read"]
    for wider in ({"scopes": ["audit"]}, {"expires_at": in_days(3)}):
        assert parent.post("/api/tokens", {"name": "wider", **wider}, expect=403)["code"] == "token_too_wide"
    admin = mint(owner, expires_at=in_days(2))
    assert mint(admin, member_id=owner.add_bot("admin").id).made["expires_at"] == admin.made["expires_at"]


@pytest.mark.parametrize("limits", [{"scopes": []}, {"scopes": ["all"]}, {"expires_at": "2020-01-01T00:00:00Z"}])
def test_limits_that_make_no_sense_are_refused_by_name(owner, limits):
    assert owner.post("/api/tokens", {"name": "test", **limits}, expect=400)["errors"].keys() <= {*limits, "scopes.0"}


def test_requests_and_open_streams_end_at_the_expiry(make_session, owner, monkeypatch):
    monkeypatch.setattr(following, "POLL_SECONDS", 0.05)
    session, client = make_session({"a": ""}), mint(owner, expires_at=in_days(1))
    with socket_of(client, session) as socket, Session(client, session.id).stream() as events:
        monkeypatch.setattr(tokens, "timezone", SimpleNamespace(now=lambda: timezone.now() + timedelta(days=1)))
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(30)
        assert (closed.value.rcvd.code, list(events)) == (4401, [])
    assert client.get("/api/me", expect=401)["code"] == "token_expired"


def test_use_is_noted_at_most_once_a_minute(owner):
    client = mint(owner)

    def writes():
        with CaptureQueriesContext(connection) as queries:
            token_holder(hash_token(client.token))
        return sum(query["sql"].startswith("UPDATE") for query in queries)

    assert (client.made["last_used_at"], writes(), writes()) == (None, 1, 0)
    assert owner.list("/api/tokens")[-1]["last_used_at"]
    alter(owner, client, last_used_at=timezone.now() - timedelta(minutes=1))
    assert (writes(), writes()) == (1, 0)
