"""What a repository's setup command leaves, cached on this machine under all that went into it.

The setup is given nothing but the lock files that the member may read, and the cache key covers exactly those. So a
member who is denied one gets another environment, built without it.
"""

import fcntl
import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from django.conf import settings

from changes.git.eviction import disk_used
from changes.git.locks import USE, take_lock
from changes.git.snapshot import LINK, SUBMODULE, Entry, readable_files
from changes.workspace import Workspace
from sandbox import builds, isolation, proxy
from sandbox.copies import Cancelled, write_files
from sandbox.models import Build, Setup
from sandbox.running import Asker, limits_for, note_kill, view_for
from sandbox.scratch import keep_only_results, publish, scratch_folder
from tenants import egress
from tenants.outages import release_connection
from tenants.paths import PathPolicy, Rule
from tenants.problems import Conflict, Problem, TooLarge

MOST_INPUTS = 2000
BUILD = "build"  # the lock of the one process that builds it
SIZE = "size"
VARIABLES = {"PATH": isolation.SETUP_PATH}


@dataclass(frozen=True)
class Recipe:
    setup: Setup
    workspace: Workspace
    inputs: Mapping[str, Entry]

    @classmethod
    def of(cls, setup: Setup, workspace: Workspace) -> "Recipe":
        if setup.committed_only:
            workspace = Workspace(workspace.mirror, workspace.commit, workspace.policy)
        wanted = _matching(tuple(setup.lock_files))
        committed = readable_files(workspace.mirror.snapshot(workspace.commit), wanted)
        paths = {*committed, *filter(wanted.can_read, workspace.staged.files)} & workspace.files.keys()
        inputs = {path: workspace.files[path] for path in sorted(paths) if workspace.files[path].mode != SUBMODULE}
        for link in [path for path, entry in inputs.items() if entry.mode == LINK]:
            with suppress(Problem):
                if (target := workspace.locate(link, "read")) in workspace.files:
                    inputs[target] = workspace.files[target]
        if len(inputs) > MOST_INPUTS:
            raise TooLarge(
                "too_many_lock_files",
                f"The setup's lock files match {len(inputs):,} files, and {MOST_INPUTS:,} is the most. "
                "An admin of the repository can narrow them.",
            )
        return cls(setup, workspace, inputs)

    @property
    def key(self) -> str:
        setup = self.setup
        facts = (setup.generation, setup.command, sorted(setup.hosts), sorted(self.inputs.items()))
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]

    @property
    def folder(self) -> Path:
        return environments_root() / self.setup.tenant_id / self.setup.repository_id / self.key


def environments_root() -> Path:
    return Path(settings.DATA_DIR / "environments")


@lru_cache(maxsize=64)
def _matching(patterns: tuple[str, ...]) -> PathPolicy:
    """Read as the only paths that are allowed. With no patterns, none is."""
    return PathPolicy(tuple(Rule(pattern, "allow", "read") for pattern in patterns) or (Rule("**", "deny", "read"),))


@contextmanager
def environment_for(
    workspace: Workspace, asker: Asker, cancelled: Callable[[], bool], on_output: Callable[[str], None] | None
) -> Iterator[Path | None]:
    """Builds it if need be, and keeps it from eviction. None if the repository has no setup."""
    setup = Setup.objects.filter(repository=workspace.mirror.repository).first()
    if setup is None:
        yield None
        return
    recipe = Recipe.of(setup, workspace)
    with take_lock(folder := recipe.folder, USE, fcntl.LOCK_SH) as use:
        os.utime(use.fileno())
        if not folder.is_dir():
            with _turn_to_build(folder, cancelled):
                if not folder.is_dir():
                    _require_success(_build(recipe, builds.begin(setup, asker), asker, cancelled, on_output))
        yield folder


def rebuild(recipe: Recipe, build: Build, cancelled: Callable[[], bool]) -> None:
    """For a build that an admin asked for. It runs even if a command got there first, so that it has a result."""
    with take_lock(recipe.folder, USE, fcntl.LOCK_SH), _turn_to_build(recipe.folder, cancelled):
        _build(recipe, build, Asker(build.member), cancelled, None)


def _turn_to_build(folder: Path, cancelled: Callable[[], bool]) -> IO[str]:
    release_connection()
    while not cancelled():
        with suppress(BlockingIOError):
            return take_lock(folder, BUILD, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.1)
    raise Cancelled


def _require_success(build: Build) -> None:
    if build.ending == "cancelled":
        raise Cancelled
    if build.status != Build.Status.PASSED:
        raise Conflict("setup_failed", f"The repository's setup failed, so the command did not run.\n{build.output}")


def _build(
    recipe: Recipe, build: Build, asker: Asker, cancelled: Callable[[], bool], on_output: Callable[[str], None] | None
) -> Build:
    setup, workspace, limits = recipe.setup, recipe.workspace, limits_for(settings.SETUP_SECONDS)
    with (
        builds.under_way(build, setup, recipe.key, list(recipe.inputs), asker) as progress,
        scratch_folder() as folder,
    ):

        def show(output: str) -> None:
            progress(output)
            if on_output:
                on_output(f"Setting up the environment.\n{output}")

        (folder / "workspace").mkdir()
        write_files(workspace, recipe.inputs, folder / "workspace", cancelled)
        release_connection()
        with closing(proxy.Proxy(setup.hosts, egress.resolve)) as gate:
            outcome = isolation.run(
                gate.wrap(setup.command),
                folder,
                limits,
                view_for(workspace),
                variables={**VARIABLES, **proxy.VARIABLES},
                descriptors=[gate.descriptor],
                cancelled=cancelled,
                on_output=show,
            )
        note_kill(outcome, limits, workspace.mirror.repository, asker)
        if outcome.exit_code == 0 and not recipe.folder.is_dir():
            keep_only_results(folder, recipe.inputs)
            (folder / SIZE).write_text(str(disk_used(folder)))
            publish(folder, recipe.folder)
        return builds.end(build, outcome, limits, gate.reached, gate.refused, asker)
