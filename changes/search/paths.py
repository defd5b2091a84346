"""Finds files by their names."""

import heapq

import re2

from changes.workspace import Workspace
from tenants.paths import fold, spell

MOST_PATHS = 50


def find_paths(workspace: Workspace, query: str) -> list[str]:
    """Paths that hold the query's letters in order, those with it in the file's own name first."""
    wanted = fold(query)
    scattered = re2.compile(".*".join(map(re2.escape, wanted)))

    def rank(path: str) -> tuple[bool, bool, bool, int]:
        whole = fold(path)
        name = whole.rpartition("/")[2]
        return not name.startswith(wanted), wanted not in name, wanted not in whole, len(path)

    paths = (spell(path) for path in workspace.files)
    return heapq.nsmallest(MOST_PATHS, (path for path in paths if scattered.search(fold(path))), key=rank)
