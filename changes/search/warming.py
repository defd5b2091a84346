"""Starts on a repository's index once it is fetched, so that its first session and its first search find one."""

import logging

from changes.git.mirror import Mirror
from changes.search.building import NO_KNOWN_SECRETS
from changes.search.index import open_index
from changes.search.symbol_map import is_worth_a_map
from changes.workspace import Workspace
from tenants.access import as_rule, policy_from
from tenants.models import PathRule
from tenants.outages import release_connection

logger = logging.getLogger(__name__)


def warm_index(mirror: Mirror, branch: str) -> None:
    """It leaves out what is denied to everyone."""
    rules = PathRule.objects.filter(repository=mirror.repository.id, effect="deny", member=None, team=None, role="")
    policy = policy_from(map(as_rule, rules))
    release_connection()
    try:
        workspace = Workspace(mirror, mirror.tip(branch), policy)
        if is_worth_a_map(workspace):
            with open_index(workspace, NO_KNOWN_SECRETS):
                return
    except Exception:  # the repository is usable without, and a search will try again
        logger.exception("Repository %s was not indexed", mirror.repository.id)
