"""Each route of the permission table that takes a body, given values of the wrong kind."""

import pytest

from tests.tenants.permission_table import TABLE
from tests.tenants.world import shape

ODD_VALUES = [None, True, 10**30, 1.5, "", "\0", "\ud83d", "x" * 60_000, [], [None], [["\0"]], {"\ud83d": {"\0": 1}}]
MORE_FIELDS = {
    "POST /api/members": ["kind", "email"],
    "POST /api/tokens": ["scopes", "expires_at"],
    "PUT /api/sso/provider": ["client_secret", "scopes", "groups_claim", "default_role"],
    "POST /api/repos": ["commands", "token", "ssh_key"],
    "POST /api/repos/{repo}/path-rules": ["except", "role", "member_id", "team_id"],
    "POST /api/models": ["api_key", "api_keys", "prices", "context_window", "headers", "quirks", "ca_certificate"],
    "POST /api/agent/sessions": ["branch", "mode", "model_id", "change_id"],
    "POST /api/agent/sessions/{own_session}/steer": ["attachment_ids"],
    "POST /api/changes/{own_change}/commit": ["branch"],
}


def is_our_fault(response):
    """A 502 may pass on that a model's endpoint refused an odd key."""
    passed_on = response.status_code == 502 and response.json()["code"] in ("model_auth_failed", "model_key_missing")
    return response.status_code >= 500 and not passed_on


@pytest.mark.parametrize(
    "row",
    {shape(row.call): row for row in reversed(TABLE) if row.body}.values(),
    ids=lambda row: row.call,
)
@pytest.mark.lengthy
def test_an_odd_body_is_never_a_server_fault(world, row):
    world.caller = world.people["owner", None]
    method, path, usual = world.request(row)
    fields = [*usual, *MORE_FIELDS.get(row.call, ())]
    bodies = [*ODD_VALUES, *({**usual, name: value} for name in fields for value in ODD_VALUES)]
    answers = ((body, world.caller.client.send(method, path, body)) for body in bodies)
    assert [ascii(body)[:200] for body, response in answers if is_our_fault(response)] == []
