import pytest

from tests.hosts.desk import FILES, Desk
from tests.hosts.github import GitHub
from tests.hosts.gitlab import GitLab
from tests.hosts.stand_in import DEV


@pytest.fixture
def stand_in():
    """GitHub, unless a test is parametrized with another."""
    return GitHub


@pytest.fixture
def host(stand_in, make_origin):
    made = stand_in(make_origin(FILES))
    yield made
    made.close()


@pytest.fixture
def desk(owner, host, model):
    """The owner is linked, as DEV."""
    owner.add_model(model)
    made = Desk(owner, host.kind, host.url, host.token).connect(commands={"test": ["true"], "lint": ["false"]})
    made.link(host, DEV, owner)
    return made


on_both = pytest.mark.parametrize("stand_in", [GitHub, GitLab], ids=["github", "gitlab"])
on_both_at_length = pytest.mark.parametrize(
    "stand_in", [GitHub, pytest.param(GitLab, marks=pytest.mark.lengthy)], ids=["github", "gitlab"]
)
