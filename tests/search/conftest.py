import pytest

from tests.support.model import calls


@pytest.fixture
def act(model):
    """Has a session's agent make the calls in one reply. Gives their results."""

    def run(session, *wanted):
        model.script(calls(*wanted))
        session.run()
        return model.tool_results[-len(wanted) :]

    return run
