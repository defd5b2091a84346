"""Runs a program that is spoken to over its standard input and output, for as long as it is wanted."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace

from changes.workspace import Workspace
from sandbox import isolation
from sandbox.commands import sandbox_fault
from sandbox.copies import Cancelled, copy_of
from sandbox.mounts import HOME
from sandbox.running import Asker, limits_for, note_kill, view_for
from sandbox.scratch import scratch_folder
from tenants.outages import release_connection
from tenants.problems import Conflict

LIFETIME = 24 * 3600
# Its output goes back into the socket. It starts outside /workspace, where `python -m` would find a repository's code.
_JOINED = ["/bin/sh", "-c", f'cd {HOME} && exec "$@" >&0', "sh"]


def run_server(
    workspace: Workspace | None,
    command: Sequence[str],
    variables: Mapping[str, str],
    socket: int,
    cancelled: Callable[[], bool],
    asker: Asker,
) -> str:
    """Says how it ended. It may hold credentials, so it gets none of the programs that a repository's setup left."""
    if fault := sandbox_fault():
        raise Conflict("no_sandbox", f"There is no sandbox, so it cannot run: {fault}")
    limits, view = limits_for(LIFETIME), view_for(workspace)
    with suppress(Cancelled), ExitStack() as stack:
        if workspace:
            view = replace(view, workspace=[stack.enter_context(copy_of(workspace, cancelled))])
        folder = stack.enter_context(scratch_folder())
        release_connection()
        outcome = isolation.run(
            [*_JOINED, *command], folder, limits, view, variables=variables, stdin=socket, cancelled=cancelled
        )
        if outcome.ending == "exited":
            return f"It exited with {outcome.exit_code}. {outcome.output}".strip()
        if outcome.ending != "cancelled":
            note_kill(outcome, limits, workspace.mirror.repository if workspace else None, asker)
            return f"It was killed: {limits.describe(outcome.ending)}."
    return "It was stopped."
