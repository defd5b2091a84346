"""Makes tasks from a repository's history: commits whose tests fail before them and pass after."""

import json
import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pygit2

from countersign.evaluation.grading import Bench, is_runnable
from countersign.evaluation.logs import Ended, read_log
from countersign.evaluation.protecting import is_test
from countersign.evaluation.tasks import Environment, Task
from countersign.evaluation.trees import Files, changed, check_whole, taking
from countersign.evaluation.workshop import Workshop
from tenants.problems import Conflict, Invalid

_TRAILER = re.compile(r"^[\w-]+-(by|id):.*$", re.IGNORECASE | re.MULTILINE)
_PROSE = re.compile(r"\.(md|rst|txt)$|^docs?/|^[A-Z]+$")


class Candidate(Task):
    """It has no patches or tests yet."""

    commit: str
    created_at: str


def candidates(clone: Path, repo: str, revision: str, environment: Environment, most_lines: int) -> Iterator[Candidate]:
    """Commits that change both tests and code, the newest first."""
    try:
        git = pygit2.Repository(clone)
        tip = git.revparse_single(revision).peel(pygit2.Commit)
    except (KeyError, ValueError, pygit2.GitError):
        raise Invalid("no_commit", f"{clone} is not a git repository that has the commit {revision}.") from None
    check_whole(clone)
    for commit in git.walk(tip.id, pygit2.enums.SortMode.TIME):
        if len(commit.parent_ids) != 1:
            continue
        diff = git.diff(commit.parents[0], commit)
        paths = [os.fsdecode(delta.new_file.raw_path) for delta in diff.deltas]
        has_tests = any(is_test(path) and is_runnable(path) for path in paths)
        has_code = any(not (is_test(path) or _PROSE.search(path)) for path in paths)
        if has_tests and has_code and diff.stats.insertions + diff.stats.deletions <= most_lines:
            yield Candidate(
                instance_id=f"{repo.replace('/', '__')}-{str(commit.id)[:12]}",
                repo=repo,
                base_commit=str(commit.parent_ids[0]),
                problem_statement=_TRAILER.sub("", commit.message).strip(),
                environment=environment,
                commit=str(commit.id),
                created_at=f"{datetime.fromtimestamp(commit.commit_time, UTC):%Y-%m-%dT%H:%M:%SZ}",
            )


def try_out(candidate: Candidate, clone: Path, workshop: Workshop) -> dict[str, Any]:
    """Returns the task as a row of SWE-bench's. Raises a Problem that says why the commit makes none."""
    trees = workshop.trees(clone)
    base, after = trees.at(candidate.base_commit), trees.at(candidate.commit)
    tests = set(filter(is_test, paths := changed(base, after)))
    fixed = taking(base, paths - tests, after)
    patches = {"patch": trees.diff(base, fixed), "test_patch": trees.diff(base, taking(base, tests, after))}
    bench = Bench(candidate.model_copy(update=patches), trees, workshop)

    def passing(files: Files) -> set[str]:
        if (ran := bench.test(files)).killed:
            raise Conflict("killed", f"The tests were killed: {ran.killed}.")
        found = {name for name, ended in read_log(ran.log).items() if ended == Ended.PASSED}
        if files is fixed and not found:
            raise Conflict("no_tests", "No test is seen to pass after it.", log=ran.log)
        return found

    good, before = passing(fixed), passing(base)
    if good - before:  # once more, to leave out tests whose names or endings change from run to run
        good, again = good & passing(fixed), passing(base)
        good, before = good - (before ^ again), before & again
    if not good - before:
        raise Conflict("no_difference", "No test fails before it and passes after.")
    lists = {"FAIL_TO_PASS": good - before, "PASS_TO_PASS": good & before}
    row = bench.task.model_dump(exclude={"commit"}) | {name: json.dumps(sorted(each)) for name, each in lists.items()}
    return row | {"hints_text": "", "environment_setup_commit": candidate.base_commit}
