"""Runs the git command with none of the server's own configuration, credentials or prompts."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tenants.problems import Unreachable

_INHERITED = ("PATH", "GIT_SSL_CAINFO", "SSL_CERT_FILE", "SSL_CERT_DIR")
_FIXED = {
    "LC_ALL": "C",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_TERMINAL_PROMPT": "0",
}


@dataclass(frozen=True)
class Result:
    status: int
    output: bytes
    errors: str


def run_git(
    arguments: Sequence[str],
    *,
    folder: Path,
    environment: Mapping[str, str] | None = None,
    timeout: float = 60,
    given: bytes = b"",
    lock: IO[str] | None = None,
) -> Result:
    """Its input is `given`, or else `lock`, which so lasts until git ends even if the server dies first."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    with subprocess.Popen(
        ["git", *arguments],
        cwd=folder,
        env={**inherited, **_FIXED, "HOME": str(folder), **(environment or {})},
        stdin=subprocess.PIPE if given else lock or subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(given or None, timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # ssh and the HTTP helper too
            raise Unreachable(
                "repository_timeout",
                f"The repository did not answer within {timeout:.0f} s. Check the URL and try again.",
            ) from None
    return Result(process.returncode, output, errors.decode(errors="replace"))
