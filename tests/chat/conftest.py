import pytest

from tests.chat.feishu import Feishu
from tests.chat.slack import Slack
from tests.chat.steps import ME, needs_lark
from tests.support.linking import link

FILES = {"ledger.py": "rate = 1\n"}
COMMANDS = {"deploy": ["echo", "deployed"]}


@pytest.fixture
def slack():
    yield (started := Slack())
    started.close()


@pytest.fixture
def feishu():
    yield (started := Feishu())
    started.close()


@pytest.fixture(params=["slack", pytest.param("feishu", marks=[pytest.mark.lengthy, needs_lark])])
def platform(request):
    """Feishu's SDK is an extra, and takes seconds to load."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def chat_origin(make_origin):
    return make_origin(FILES)


@pytest.fixture
def chat(platform, owner, model, chat_origin):
    """An app with the default repository `billing`, in which the owner is ME."""
    owner.add_model(model)
    platform.repo = owner.connect(chat_origin, name="billing", commands=COMMANDS)
    platform.connect(owner, default_repo_id=platform.repo)
    link(owner, owner.tenant_id, platform.id, ME)
    return platform
