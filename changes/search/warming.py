"""Starts on a repository's index once it is fetched, so that its first session and its first search find one."""

import logging

from changes.git.mirror import Mirror
from changes.search.building import NO_KNOWN_SECRETS
from changes.search.index import open_index
from changes.search.symbol_map import is_worth_a_map
from changes.workspace import Workspace
from tenants.access import as_rule, policy_from
from tenants.models import PathRule, Repository
from tenants.outages import release_connection
from tenants.problems import Problem

logger = logging.getLogger(__name__)


def warm_index(repository: Repository) -> None:
    """It leaves out what is denied to everyone."""
    rules = PathRule.objects.filter(repository=repository, effect="deny", member=None, team=None, role="")
    mirror, policy = Mirror(repository), policy_from(map(as_rule, rules))
    release_connection()
    try:
        workspace = Workspace(mirror, mirror.tip(repository.default_branch), policy)
        if is_worth_a_map(workspace):
            with open_index(workspace, NO_KNOWN_SECRETS):
                return
    except (Problem, OSError) as error:  # a search will try again
        logger.warning("Repository %s was not indexed: %s", repository.id, error)
