"""Where an evaluation keeps its trees and environments, and runs commands on them in the sandbox."""

import fcntl
import os
import shutil
import socket
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp

from changes.git.locks import take_lock
from countersign.evaluation.tasks import Environment, digest
from countersign.evaluation.trees import Files, Trees
from sandbox import isolation, proxy
from sandbox.abilities import probe
from sandbox.limits import RESERVE, Limits
from sandbox.mounts import View
from sandbox.scratch import keep_only_results, publish, remove
from tenants.paths import PathPolicy, Rule
from tenants.problems import Conflict, Invalid, Unreachable

MEMORY = 4 * 2**30
SETUP_SECONDS = 1800
LONGEST_LOG = 2**26
LEAST_FREE = 2 * RESERVE  # the sandbox kills commands at the reserve


class Stopped(Exception):
    """The evaluation is ending, so this piece of it has no result."""


class DiskFull(Exception):
    """It is no Problem, as those are put down to a task or an attempt. It ends the evaluation."""


@dataclass(frozen=True)
class Ran:
    exit_code: int | None
    log: str
    killed: str  # why, if it was


def check_out_of_sight(paths: Sequence[Path], shown: Sequence[Path] = ()) -> None:
    for path in paths:
        for folder in (Path("/usr"), *shown):
            if path.resolve().is_relative_to(folder.resolve()):
                raise Invalid("in_sight", f"{path} lies in {folder}, which an agent can read. Move it elsewhere.")


class Workshop:
    """`hosts` are all that a setup may reach. `work` is scratch space, and `cache` outlives the evaluation."""

    def __init__(self, work: Path, cache: Path, hosts: Sequence[str], test_seconds: float) -> None:
        self.test_seconds, self.stopping = test_seconds, threading.Event()
        self.work, self._cache, self._hosts = work, cache, [*map(proxy.check_entry, hosts)]
        self._trees, self._failures, self._lock = dict[Path, Trees](), dict[Path, Conflict](), threading.Lock()
        abilities = probe(work)
        if abilities.fault:
            raise Conflict("no_sandbox", f"There is no sandbox, so nothing can be evaluated: {abilities.fault}")
        self._overlay = abilities.overlay

    def check_room(self) -> None:
        if shutil.disk_usage(self.work).free < LEAST_FREE:
            raise DiskFull(f"The disk of {self.work.parent} has less than {LEAST_FREE >> 20} MiB free.")

    def trees(self, clone: Path) -> Trees:
        with self._lock:
            if clone not in self._trees:
                self._trees[clone] = Trees(clone, Path(mkdtemp(dir=self.work)))
            return self._trees[clone]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = Path(mkdtemp(dir=self.work))
        try:
            yield folder
        finally:
            remove(folder)

    def environment(self, environment: Environment, trees: Trees, base: Files) -> Path | None:
        """What the setup leaves. It sees only the lock files, and those as they were before the fix."""
        if not environment.setup:
            return None
        wanted = PathPolicy(tuple(Rule(pattern, "allow", "read") for pattern in environment.lock_files))
        inputs = {path: entry for path, entry in base.items() if wanted.rules and wanted.can_read(path)}
        built = self._cache / digest(environment.setup, sorted(inputs.items()))
        with take_lock(built, "build", fcntl.LOCK_EX):
            if built not in self._failures and not built.is_dir():
                self._build(environment.setup, trees, inputs, built)
        if failure := self._failures.get(built):
            raise failure
        return built

    def _build(self, setup: str, trees: Trees, inputs: Files, built: Path) -> None:
        with self.scratch() as holder, closing(proxy.Proxy(self._hosts, _addresses)) as gate:
            (folder := holder / "files").mkdir()
            trees.write(inputs, folder / "workspace")
            ran = self.run(["sh", "-c", setup], folder, None, SETUP_SECONDS, gate=gate)
            if ran.exit_code != 0:
                cause = f"It was killed: {ran.killed}." if ran.killed else f"Its exit code was {ran.exit_code}."
                refused = "".join(f" It may not reach {host}: add --allow-host {host}." for host in gate.refused)
                self._failures[built] = Conflict("setup_failed", f"The setup failed. {cause}{refused}", log=ran.log)
                return
            keep_only_results(folder, inputs)
            publish(folder, built)

    def run(
        self,
        command: Sequence[str],
        folder: Path,
        built: Path | None,
        seconds: float,
        *,
        variables: Mapping[str, str] | None = None,
        gate: proxy.Proxy | None = None,
        opt: Path | None = None,
        stdin: bytes = b"",
        cancelled: Callable[[], bool] = lambda: False,
    ) -> Ran:
        """On the files in `folder`/workspace. Output goes to a file, as the sandbox keeps only the ends of its own."""
        layers = [[built / name] if built else [] for name in ("workspace", "home")]
        limits = Limits(seconds, MEMORY)
        with TemporaryFile(dir=self.work) as log:
            logged = ["sh", "-c", f'exec "$@" >>/proc/self/fd/{log.fileno()} 2>&1', "sh", *command]
            outcome = isolation.run(
                gate.wrap(logged) if gate else logged,
                folder,
                limits,
                View(layers[0], layers[1], overlay=self._overlay, opt=opt),
                variables={"PATH": isolation.SETUP_PATH, **(proxy.VARIABLES if gate else {}), **(variables or {})},
                stdin=stdin,
                descriptors=[log.fileno(), *([gate.descriptor] if gate else [])],
                cancelled=lambda: self.stopping.is_set() or cancelled(),
            )
            log.seek(max(os.fstat(log.fileno()).st_size - LONGEST_LOG, 0))
            text = log.read().decode(errors="replace")
        if self.stopping.is_set():
            raise Stopped
        self.check_room()
        if outcome.output.startswith("bwrap:"):
            raise Conflict("no_sandbox", f"The sandbox could not start: {outcome.output.strip()[:300]}")
        killed = "" if outcome.ending in ("exited", "cancelled") else limits.describe(outcome.ending)
        return Ran(outcome.exit_code, text, killed)


@contextmanager
def lasting_workshop(folder: Path, hosts: Sequence[str], test_seconds: float) -> Iterator[Workshop]:
    """For the one process that uses `folder`. Its environments are kept, and what a killed one left is not."""
    remove(work := folder / "work")
    work.mkdir(mode=0o700)
    try:
        yield Workshop(work, folder / "environments", hosts, test_seconds)
    finally:
        remove(work)


@contextmanager
def temporary_workshop(hosts: Sequence[str], test_seconds: float) -> Iterator[Workshop]:
    folder = Path(mkdtemp(prefix="countersign-eval-"))
    try:
        yield Workshop(folder, folder / "environments", hosts, test_seconds)
    finally:
        remove(folder)


def _addresses(host: str) -> list[str]:
    """Private ones too, since whoever started the evaluation named the host."""
    try:
        found = {str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)}
    except (OSError, ValueError):
        raise Unreachable("unknown_host", f"The host {host} was not found.") from None
    return sorted(found, key=lambda address: ":" in address)
