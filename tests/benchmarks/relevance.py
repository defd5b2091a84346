"""`make bench CLONE=PATH`: how often a commit's message finds a file that it changed, by keywords and by both.

Each of the last 100 commits is searched for in its parent, so the search never sees the change itself.
"""

import os
import re
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from tests.support.process import Installation
from tests.support.waiting import wait_for

COMMITS = 100
MOST_CHANGED = 10  # or nearly any answer would be right
MODEL = "Xenova/all-MiniLM-L6-v2"
MODES = ("keywords", "ranked")
_CHANGELOG = re.compile(r"(?i)(^|/)(change(s|log)|history|news)[^/]*$")


def commits(clone):
    """Each with its parent, its subject, and the files of that parent which it changed. Changelogs do not count."""

    def git(*arguments):
        return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True, text=True).stdout

    for row in git("log", "--no-merges", "--min-parents=1", "--format=%H %P %s").splitlines():
        commit, parent, subject = row.split(" ", 2)
        listing = git("diff-tree", "-r", "-z", "--name-only", "--diff-filter=MD", parent, commit)
        changed = {path for path in listing.split("\0") if path and not _CHANGELOG.search(path)}
        if subject and 0 < len(changed) <= MOST_CHANGED:
            yield parent, subject, changed


def place_of(owner, url, mode, parent, subject, changed):
    """Of the first changed file, from 1. None if it is not among the results."""

    def whole():
        found = owner.get(f"{url}/search", q=subject, mode=mode, ref=parent)
        index = found["index"]
        assert not index["problem"], index
        return index["indexed"] == index["files"] and index["embedded"] in (None, index["files"]) and found

    results = wait_for(whole, "the index", seconds=7200, pause=1)["results"]
    return next((place for place, match in enumerate(results, 1) if match["path"] in changed), None)


def main(clone):
    clone = Path(clone).resolve()
    asked = list(islice(commits(clone), COMMITS))
    with tempfile.TemporaryDirectory() as folder:
        model = os.environ.get("COUNTERSIGN_EMBEDDING_MODEL", MODEL)
        installation = Installation(folder, LOCAL_REPO_ROOTS=clone.parent, EMBEDDING_MODEL=model)
        try:
            owner = installation.up().create_tenant()
            url = f"/api/repos/{owner.connect(str(clone))}"
            print(f"{len(asked)} commits, of which the last one's parent is {asked[0][0][:12]}. Embeddings by {model}.")
            tops = {}
            for mode in MODES:
                places = [place_of(owner, url, mode, *each) or 99 for each in asked]
                tops[mode] = {number for number, place in enumerate(places) if place <= 10}
                rates = (f"top {top}: {sum(place <= top for place in places):3}" for top in (1, 3, 10))
                print(f"{mode:<10}", *rates, sep="   ", flush=True)
            keywords, ranked = tops.values()
            print(
                f"In the top 10 by keywords only: {len(keywords - ranked)}. By ranked only: {len(ranked - keywords)}."
            )
        finally:
            installation.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
