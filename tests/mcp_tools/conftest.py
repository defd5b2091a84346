import pytest

from tests.mcp_tools.steps import Connected
from tests.support.mcp_server import serving, tool


@pytest.fixture
def session(make_session):
    return make_session({"a.txt": "one\n", "payroll/pay.csv": "salary\n"}, {"deploy": ["true"]})


@pytest.fixture
def remote():
    with serving(tool("find", "Finds tickets.", path={"type": "string"}, limit={"type": ["integer", "null"]})) as made:
        yield made


@pytest.fixture
def desk(owner, remote):
    return Connected(owner, url=remote.url, credentials={"Authorization": "Bearer quiet-orchard-lantern"})
