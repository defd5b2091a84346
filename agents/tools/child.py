"""The process that `apart.call_apart` starts. It loads neither Django nor the settings."""

import json
import resource
import signal
import sys
from pkgutil import resolve_name

from tenants.problems import Problem

MEMORY = 512 * 2**20
LARGEST_RESULT = 32 * 2**20  # which the worker must hold


def _outcome(function: str) -> str:
    try:
        if len(outcome := json.dumps({"result": resolve_name(function)(**json.load(sys.stdin))})) <= LARGEST_RESULT:
            return outcome
        code, detail = "result_too_large", f"That comes to more than {LARGEST_RESULT >> 20} MiB of text. Ask for less."
    except Problem as problem:
        code, detail = problem.code, problem.detail
    except MemoryError:
        code, detail = "out_of_memory", f"That takes more than {MEMORY >> 20} MiB. Ask for less."
    return json.dumps({"code": code, "detail": detail})


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(int(sys.argv[2]))  # in case that its parent dies first
    sys.stdout.write(_outcome(sys.argv[1]))
