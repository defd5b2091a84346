"""Runs one command under bubblewrap: plain data in, a result out. There is no way to run one outside it."""

import json
import os
import re
import select
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from types import MappingProxyType
from typing import Literal

from sandbox import cgroups, mounts, pidfds
from sandbox.limits import Limit, Limits, Watch
from sandbox.mounts import View
from tenants.problems import Invalid, TooLarge

KEPT_OUTPUT = 12_000  # bytes from each end
LONGEST_COMMAND = 2**20  # the kernel usually takes twice as much
TELL_SECONDS = 0.25
LOOK_SECONDS = 0.1
PATH = "/usr/local/bin:/usr/bin:/bin"
SETUP_PATH = f"{mounts.WORKSPACE}/.venv/bin:{mounts.WORKSPACE}/node_modules/.bin:{mounts.HOME}/.local/bin:{PATH}"
_VARIABLES = {
    "PATH": PATH,
    "HOME": mounts.HOME,
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "CI": "true",
    "NO_COLOR": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "EDITOR": "false",
    "PAGER": "cat",
}
# Before bubblewrap starts: be the kernel's first choice when memory runs out, and join the cgroup if there is one.
_ENTER = 'echo 1000 2>&- >/proc/self/oom_score_adj; [ -z "$0" ] || echo $$ >"$0/cgroup.procs" && exec "$@"'
_BUBBLEWRAPS_OWN = 2  # processes
_CUT_WORD = re.compile(rb"""\A[^\s"']{1,500}(?=[\s"'])""")  # it may be part of a secret, which would not be recognised

Ending = Literal["exited", "cancelled"] | Limit


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    exit_code: int | None
    output: str
    seconds: float


class _Output:
    """Keeps the start and the end, however much comes between."""

    def __init__(self, listener: Callable[[str], None] | None) -> None:
        self._head, self._tail, self.size = b"", b"", 0
        self._listener, self._told, self._quiet_until = listener, 0, 0.0

    def tell(self, now: float) -> None:
        if self._listener and self._told < self.size and now >= self._quiet_until:
            self._told, self._quiet_until = self.size, now + TELL_SECONDS
            text = self.text()
            self._listener(text[: text.rfind("\n") + 1])  # the first half of a secret would not be recognised

    def add(self, chunk: bytes) -> None:
        room = KEPT_OUTPUT - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:][-KEPT_OUTPUT:])[-KEPT_OUTPUT:]
        self.size += len(chunk)

    def text(self) -> str:
        if self.size == len(self._head) + len(self._tail):
            return (self._head + self._tail).decode(errors="replace")
        head, tail = _CUT_WORD.sub(b"", self._head[::-1])[::-1], _CUT_WORD.sub(b"", self._tail)
        gap = f"\n[... {self.size - len(head) - len(tail):,} bytes of output left out ...]\n"
        return (head + gap.encode() + tail).decode(errors="replace")


def run(
    command: Sequence[str],
    folder: Path,
    limits: Limits,
    view: View = View(),
    *,
    variables: Mapping[str, str] = MappingProxyType({}),
    stdin: bytes | int = b"",
    descriptors: Sequence[int] = (),
    cancelled: Callable[[], bool] = lambda: False,
    on_output: Callable[[str], None] | None = None,
) -> Outcome:
    """Ends with the command's main process. On return all of its tree is dead, and what it wrote is in `folder`.

    `on_output` is given the whole lines of the output so far, whenever there is more. `stdin` may be a descriptor.
    """
    if sum(len(os.fsencode(word)) for word in command) > LONGEST_COMMAND:
        raise TooLarge("command_too_long", f"A command's arguments may have {LONGEST_COMMAND >> 20} MiB. Give fewer.")
    if any("\0" in name + value for name, value in variables.items()):  # what follows would be read as an option
        raise Invalid("invalid_variable", "A variable holds a NUL, which none can. Enter it again.")
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise FileNotFoundError("bwrap")
    arguments, output = mounts.prepare(folder, view, limits.memory // 2), _Output(on_output)
    with ExitStack() as stack:
        group = stack.enter_context(cgroups.group(limits.memory, limits.processes + _BUBBLEWRAPS_OWN))
        watch = stack.enter_context(closing(Watch(limits, [folder / name for name in mounts.WRITABLE], group)))
        given = stdin if isinstance(stdin, int) else stack.enter_context(_holding(stdin, folder)) if stdin else None
        if variables:  # not on the command line, which any user of the machine can read
            words = "".join(f"--setenv\0{name}\0{value}\0" for name, value in variables.items())
            descriptors = (*descriptors, stack.enter_context(_holding(words.encode(), folder)))
            arguments += ["--args", str(descriptors[-1])]
        launcher = ["/bin/sh", "-c", _ENTER, str(group.folder or ""), bwrap]
        arguments += ["--", *_backstops(limits, group), *command]
        started = time.monotonic()
        with _tree(launcher, arguments, given, descriptors, output) as process:
            ending = _follow(process, output, limits, watch, cancelled)
        if ending == "exited":
            ending = watch.passed_at_end() or ending
    code = process.returncode if ending == "exited" else None
    return Outcome(ending, code, output.text(), time.monotonic() - started)


@contextmanager
def _holding(data: bytes, folder: Path) -> Iterator[int]:
    """A descriptor to read it from."""
    with TemporaryFile(dir=folder) as file:
        file.write(data)
        file.seek(0)
        yield file.fileno()


def _backstops(limits: Limits, group: cgroups.Group) -> list[str]:
    """For what grows between two looks. They stand above the limits, so that the watch can name the cause."""
    args = ["/usr/bin/prlimit", "--core=0", f"--fsize={limits.disk + 2**20}"]
    args += [] if "memory" in group.holds else [f"--data={2 * limits.memory}"]
    args += [] if "processes" in group.holds else [f"--nproc={2 * limits.processes}"]
    return [*args, "--"]


@contextmanager
def _tree(
    launcher: list[str], arguments: list[str], stdin: int | None, descriptors: Sequence[int], output: _Output
) -> Iterator[subprocess.Popen[bytes]]:
    """The kernel lets a PID namespace's first process end only after all the others, so that one is waited for."""
    ours, theirs = os.pipe()
    with os.fdopen(ours, "rb") as information:
        try:
            process = subprocess.Popen(
                [*launcher, "--info-fd", str(theirs), *arguments],
                cwd="/",
                env=_VARIABLES,  # also bubblewrap's own, which the command could read in /proc/1
                stdin=stdin or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=(theirs, *descriptors),
                start_new_session=True,
            )
        finally:
            os.close(theirs)
        said = information.read()
    first = None
    with process:
        try:
            with suppress(ValueError, ProcessLookupError):  # it could not start, or is over already
                first = pidfds.open_process(json.loads(said)["child-pid"])
            yield process
        finally:
            if first is not None:
                with suppress(ProcessLookupError):
                    pidfds.kill(first)
                _is_readable(first, None)
                os.close(first)
            process.kill()
            assert process.stdout
            while _is_readable(process.stdout.fileno(), 0) and (chunk := os.read(process.stdout.fileno(), 2**20)):
                output.add(chunk)


def _is_readable(descriptor: int, seconds: float | None) -> bool:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(seconds and seconds * 1000))


def _follow(
    process: subprocess.Popen[bytes], output: _Output, limits: Limits, watch: Watch, cancelled: Callable[[], bool]
) -> Ending:
    """Waits for the process and not for the end of its output, which a child may hold open."""
    assert process.stdout
    pipe, deadline = process.stdout.fileno(), time.monotonic() + limits.seconds
    next_look = time.monotonic() + LOOK_SECONDS / 2
    while process.poll() is None:
        if _is_readable(pipe, 0.01):
            output.add(chunk := os.read(pipe, 2**20))
            if not chunk:
                time.sleep(0.002)
        if output.size > limits.output:
            return "output"
        if (now := time.monotonic()) > deadline:
            return "timeout"
        if now > next_look:
            output.tell(now)
            if ending := "cancelled" if cancelled() else watch.passed(process.pid):
                return ending
            next_look = time.monotonic() + LOOK_SECONDS
    return "exited"
