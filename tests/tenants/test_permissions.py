"""The permission table, checked against the routes that the server really has."""

import json
import re
from contextlib import nullcontext

import pytest
from django.urls import get_resolver
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from countersign.asgi import socket_routes
from tests.support.api import Client, unique
from tests.tenants.permission_table import OPEN, SOCKET_TABLE, TABLE
from tests.tenants.permissions.administration import RULE
from tests.tenants.permissions.standings import ADMINS, EVERYONE, READERS, borderline
from tests.tenants.versions import under_a_new_version_if_changed
from tests.tenants.world import World, in_process, shape


@pytest.fixture(scope="module")
def stranger(make_tenant):
    return in_process(make_tenant())


def routes(patterns, prefix="/"):
    for each in patterns:
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            view = getattr(each.callback, "view_class", None)
            methods = [name for name in view.http_method_names if hasattr(view, name)] if view else ["get"]
            yield from (f"{name.upper()} {prefix}{each.pattern}" for name in methods if name != "options")


def test_the_table_has_every_method_of_every_route():
    *named, workbench = routes(get_resolver().url_patterns)
    assert workbench.startswith("GET /^(?!")
    listed = {shape(row.call) for row in TABLE} | set(OPEN)
    assert set(map(shape, named)) == listed, "Each route needs a row in tests/tenants/permissions/."
    assert [shape(str(route.pattern)) for route in socket_routes] == ["ws/agent/sessions/ID", "ws/changes/ID"]


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row.call)
@pytest.mark.parametrize(
    "choose", [borderline, pytest.param(lambda _: EVERYONE, marks=pytest.mark.lengthy, id="everyone")]
)
def test_a_route_admits_exactly_those_in_its_row(world, stranger, row, choose):
    unused = []  # making a row's objects is most of its cost, and a refusal or a read leaves them as they were

    def send(client):
        request = unused.pop() if unused else world.request(row)
        watched = request[0] != "GET" and client is world.people["owner", None].client
        with under_a_new_version_if_changed(world.owner.tenant_id) if watched else nullcontext():
            status = client.send(*request).status_code
        if not world.personal and (status == 403 or request[0] == "GET"):
            unused.append(request)
        return status

    tried = choose(row.allowed)
    found = world.outcomes(send, tried)
    assert found == {standing: (row.status, 0) if standing in row.allowed else (403, 1) for standing in tried}

    request = unused.pop() if unused else world.request(row)
    for token in (None, "unknown"):
        response = in_process(Client(stranger.url, token)).send(*request)
        assert (response.status_code, response.headers["Content-Type"]) == (401, "application/problem+json")

    response = stranger.send(*request)
    if set(re.findall(r"\{(\w+)\}", row.call + str(row.body))) - set(World.NOT_IDS):
        assert (response.status_code, response.json()["code"]) == (404, "not_found")
    else:
        assert response.status_code == row.status
        ours = (world.tenant(), world.repo(), world.model(), world.colleague(), world.other_session())
        assert not [id for id in ours if id in response.text]


def over_socket(client, id, command=None, kind="agent/sessions"):
    """The status that the same would have had over HTTP, with 200 for any success."""
    headers = {"Authorization": f"Bearer {client.token}"} if client.token else {}
    url = f"{client.url.replace('http', 'ws')}/ws/{kind}/{id}"
    with connect(url, additional_headers=headers, origin=client.url, proxy=None, max_queue=None) as socket:
        try:
            assert json.loads(socket.recv(30))["type"] in ("agent_start", "revision")
        except ConnectionClosed as closed:
            return closed.rcvd.code - 4000
        if command is None:
            return 200
        socket.send(json.dumps(command))
        while (answer := json.loads(socket.recv(30)))["type"] not in ("ack", "error"):
            pass
        return answer["data"]["status"] if answer["type"] == "error" else 200


@pytest.mark.parametrize(
    ("target", "command", "allowed"), SOCKET_TABLE, ids=[f"{row[0]} {row[1]}" for row in SOCKET_TABLE]
)
def test_the_socket_admits_exactly_those_in_its_row(world, stranger, target, command, allowed):
    found = world.outcomes(lambda client: over_socket(client, getattr(world, target)(), command))
    assert found == {standing: (200, 0) if standing in allowed else (403, 1) for standing in EVERYONE}
    assert over_socket(stranger, world.other_session(), command) == 404
    assert over_socket(Client(stranger.url), world.other_session(), command) == 401


def test_a_changes_socket_admits_its_repositorys_readers(world, stranger):
    def attempt(client):
        return over_socket(client, world.other_change(), kind="changes")

    assert world.outcomes(attempt) == {each: (200, 0) if each in READERS else (403, 1) for each in EVERYONE}
    assert (attempt(stranger), attempt(Client(stranger.url))) == (404, 401)


@pytest.mark.parametrize(("call", "status"), OPEN.items())
def test_an_open_route_answers_without_credentials(server, call, status):
    visitor = Client(server)
    visitor.send("GET", "/_allauth/browser/v1/auth/session")
    assert visitor.send(*call.split(), {}).status_code == status


def test_lists_hold_only_what_the_caller_may_open(world):
    for standing, person in world.people.items():
        reads, client = standing in READERS, person.client
        assert (world.repo() in [repo["id"] for repo in client.list("/api/repos")]) == reads
        assert bool(client.list("/api/changes")) == reads
        assert {row["member_id"] for row in client.list("/api/agent/sessions")} == ({person.id} if reads else set())
        assert ({row["member_id"] for row in client.list("/api/tokens")} != {person.id}) == (standing in ADMINS)


def test_a_grant_or_rule_is_not_reached_through_another_repository(world):
    developer, elsewhere = world.owner.add_bot("developer"), world.owner.connect(world.origin)
    world.owner.post(f"/api/repos/{elsewhere}/grants", {"level": "admin", "member_id": developer.id})
    developer.delete(f"/api/repos/{elsewhere}/grants/{world.grant()}", expect=404)
    developer.delete(f"/api/repos/{elsewhere}/path-rules/{world.rule()}", expect=404)
    developer.put(f"/api/repos/{elsewhere}/path-rules/{world.rule()}", RULE, expect=404)


def test_a_body_cannot_name_another_tenants_things(world, make_tenant):
    stranger = make_tenant()
    repo = stranger.connect(world.origin)
    for subject in ({"member_id": world.colleague()}, {"team_id": world.team()}):
        stranger.post(f"/api/repos/{repo}/grants", {"level": "read", **subject}, expect=404)
        stranger.post(f"/api/repos/{repo}/path-rules", {**RULE, **subject}, expect=404)
    for foreign in ({"model_id": world.model()}, {"change_id": world.other_change()}):
        stranger.post("/api/agent/sessions", {"repo_id": repo, **foreign}, expect=404)


def test_a_teams_grant_comes_and_goes_with_membership_and_the_highest_level_counts(world):
    owner, path = world.owner, f"/api/repos/{world.repo()}"
    developer = owner.add_bot("developer", world.repo(), "read")
    team = owner.post("/api/teams", {"name": unique("team"), "member_ids": [developer.id]})["id"]
    owner.post(f"{path}/grants", {"level": "commit", "team_id": team})
    assert developer.get(path)["level"] == "commit"
    owner.patch(f"/api/teams/{team}", {"member_ids": []})
    assert developer.get(path)["level"] == "read"
