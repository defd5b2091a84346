"""The process that `apart.call_apart` starts. It loads neither Django nor the settings."""

import json
import resource
import signal
import sys
from pkgutil import resolve_name
from typing import Any

from tenants.problems import Problem

MEMORY = 512 * 2**20


def _outcome(function: str) -> dict[str, Any]:
    try:
        return {"result": resolve_name(function)(**json.load(sys.stdin))}
    except Problem as problem:
        return {"code": problem.code, "detail": problem.detail}
    except MemoryError:
        return {"code": "out_of_memory", "detail": f"That takes more than {MEMORY >> 20} MiB. Ask for less."}


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(int(sys.argv[2]))  # in case that its parent dies first
    json.dump(_outcome(sys.argv[1]), sys.stdout)
