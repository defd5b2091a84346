import pytest

from tests.rewinding.steps import FILES
from tests.support import model_rules


@pytest.fixture
def session(make_session, model):
    """Its model refuses a request that is not well formed."""
    model.rules.append(model_rules.of_chat)
    return make_session(FILES)
