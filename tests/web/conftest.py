import pytest

from tests.support.model import calls
from tests.support.site import serving


@pytest.fixture
def site():
    with serving() as started:
        yield started


@pytest.fixture
def session(make_session, owner, site):
    owner.patch("/api/web", {"hosts": [site.host], "search_url": site.url})
    return make_session({"a.txt": "a\n", "payroll/pay.csv": "salary\n"})


@pytest.fixture
def ask(session, model):
    """Runs these calls, and gives what the model was told of each."""

    def ask(*wanted):
        model.script(calls(*wanted))
        session.run()
        return model.tool_results[-len(wanted) :]

    return ask
