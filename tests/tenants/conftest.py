import pytest

from tests.support.model import ScriptedModel
from tests.tenants.world import World


@pytest.fixture(scope="session")
def world(make_tenant, make_origin):
    scripted = ScriptedModel()
    yield World(make_tenant(), scripted, make_origin({"a.txt": "text\n"}))
    scripted.close()
