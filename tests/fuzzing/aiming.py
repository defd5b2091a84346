"""Points a generated request at things that exist, and away from anything that the product might dial."""

import re
from urllib.parse import urlsplit

from tests.support.api import Client
from tests.tenants.permission_table import TABLE
from tests.tenants.permissions.standings import OWNERS
from tests.tenants.world import World, shape

# Whatever is generated for a field with such a name is replaced.
DIALLED = re.compile(r"(?:^|_)(?:urls?|uris?|hosts?|port|issuer|endpoint|proxy|address)$")
REAL = {
    "repo_id": "repo",
    "member_id": "colleague",
    "member_ids": "colleague",
    "team_id": "team",
    "model_id": "model",
    "tenant_id": "tenant",
    "session_id": "own_session",
    "change_id": "own_change",
    "run_id": "own_run",
}


class OwnersWorld(World):
    """One owner stands for every standing, since rights are not what is tried here."""

    _owner = None

    def _person(self, role, level):
        if not hasattr(self, "other"):
            return super()._person(role, level)
        self._owner = self._owner or super()._person("owner", None)
        return self._owner


def row_for(label):
    """The permission table knows how to call each route with real ids."""
    return next((row for row in TABLE if shape(row.call) == shape(label) and row.allowed >= OWNERS), None)


def credentials(world, label):
    """The account's routes take no token, so there a person logs in."""
    if "/api/account" not in label:
        return {"Authorization": f"Bearer {world.caller.client.token}"}
    person = Client(world.owner.url)
    person.log_in(world.owner.username)
    cookies = dict(person.http.cookies)
    return {"Cookie": "; ".join(map("=".join, cookies.items())), "X-CSRFToken": cookies["csrftoken"]}


def path_parameters(template, path):
    pairs = zip(template.split("/"), path.partition("?")[0].split("/"), strict=True)
    return {name[1:-1]: value for name, value in pairs if name.startswith("{")}


def replace_fields(value, replacement):
    """At any depth. `replacement(name, item)` gives the item itself to leave it."""
    if isinstance(value, list):
        return [replace_fields(item, replacement) for item in value]
    if isinstance(value, dict):
        return {name: replacement(str(name), replace_fields(item, replacement)) for name, item in value.items()}
    return value


def with_own_addresses(value, world, label):
    mock = urlsplit(world.model_url())

    def replacement(name, item):
        if not DIALLED.search(name) or item in (None, ""):
            return item
        if "hosts" in name:
            return [mock.netloc] if label.endswith(" /api/web") else []
        if "host" in name:
            return mock.hostname
        if name.endswith("port"):
            return mock.port
        if name == "proxy":
            return world.model_url().removesuffix("/v1")
        return world.origin_path() if label.endswith(" /api/repos") else world.model_url()

    if (
        isinstance(value, dict) and "preset" in value and label.startswith(("POST", "PATCH"))
    ):  # which would supply its vendor's address
        value = {**value, "base_url": world.model_url()}
    if isinstance(value, dict) and "host" in value:  # or its port would be the usual one
        value = {**value, "port": mock.port}
    return replace_fields(value, replacement)


def with_real_ids(value, ids):
    def replacement(name, item):
        if name not in ids:
            return item
        return [ids[name]] if isinstance(item, list) else ids[name]

    return replace_fields(value, replacement)
