"""Decides whether a tool call may go ahead. The first check that objects denies it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from sandbox.denylist import forbidden_in
from tenants.paths import Access, PathPolicy, clean_path, refuse_path
from tenants.problems import Forbidden

# To `fetch` is to read from outside. To `act` is to change anything but the staged files.
Capability = Literal["read", "write", "execute", "fetch", "act"]
PLANNING_MAY = ("read", "fetch")


@dataclass(frozen=True)
class Attempt:
    """What a call would do."""

    capability: Capability
    paths: Sequence[str] = ()
    command: str | None = None
    script: str | None = None  # for a shell


@dataclass(frozen=True)
class Standing:
    """What the member may do at this moment."""

    mode: str
    may_propose: bool  # by both their role and their grant
    policy: PathPolicy
    commands: Collection[str]
    sandbox_fault: str | None = None


def _mode(attempt: Attempt, standing: Standing) -> Forbidden | None:
    if standing.mode == "plan" and attempt.capability not in PLANNING_MAY:
        return Forbidden("plan_mode", "This session only plans: read and search, then propose your plan.")
    return None


def _grant(attempt: Attempt, standing: Standing) -> Forbidden | None:
    if not standing.may_propose:
        return Forbidden("grant_missing", "The member may no longer run agents on this repository. Stop here.")
    return None


def _paths(attempt: Attempt, standing: Standing) -> Forbidden | None:
    """Checks names as given. The workspace checks again wherever links lead."""
    access: Access = "write" if attempt.capability == "write" else "read"
    for path in attempt.paths:
        try:
            plain = clean_path(path)
        except Forbidden as refusal:
            return refusal
        if plain and not standing.policy.allows(access, plain):
            return refuse_path(plain, access)
    return None


def _command(attempt: Attempt, standing: Standing) -> Forbidden | None:
    if attempt.command is not None and attempt.command not in standing.commands:
        listed = ", ".join(sorted(standing.commands)) or "none"
        return Forbidden(
            "command_not_listed",
            f"{attempt.command!r} is not one of the repository's commands, which are: {listed}. "
            "Give one of those as `name`, and any further arguments in `args`.",
        )
    if standing.sandbox_fault:
        return Forbidden("no_sandbox", f"There is no sandbox, so no command can run: {standing.sandbox_fault}")
    return None


def _script(attempt: Attempt, standing: Standing) -> Forbidden | None:
    if attempt.script and (reason := forbidden_in(attempt.script)):
        return Forbidden("command_denied", f"That command is never run here: {reason}.")
    return None


def objection(attempt: Attempt, standing: Standing) -> Forbidden | None:
    refusals = (check(attempt, standing) for check in (_mode, _grant, _paths, _command, _script))
    return next(filter(None, refusals), None)
