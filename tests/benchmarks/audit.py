"""`make bench`: a log of a million records, through the API and the command line. With `cluster`, on PostgreSQL."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from django.utils import timezone

from countersign.cli.database import load_django
from tests.benchmarks.search import timed
from tests.benchmarks.turns import report
from tests.support.cluster import Cluster
from tests.support.process import Installation

FEW, RUN, MEMBERS = 1000, 100, 50  # records at first; records a run
ROUNDS = 200
SPACING = timedelta(seconds=0.1)  # ten records a second
TOOLS = ("read_file", "search_code", "edit_file", "read_file", "run_command")
USAGE = {"input_tokens": 412, "cache_read_tokens": 18_044, "cache_write_tokens": 0, "output_tokens": 96}


def draft(tenant_id, number, redactor):
    """A run is a prompt, and then model calls and tool calls by turns."""
    from audit import chain

    run, step = divmod(number, RUN)
    common = {"actor": f"{run % MEMBERS:024x}", "run_id": f"{run:024x}", "redactor": redactor}
    if not step:
        return chain.draft(tenant_id, "agent.prompt", {"prompt": f"Round total {run} half up. " * 8}, **common)
    if step % 2:
        detail = {"model": "coder", "model_id": "0" * 24, "iteration": step // 2, "cost": "0.0080892", **USAGE}
        return chain.draft(tenant_id, "model:call", detail, **common)
    path = f"src/shop/part_{number % 997}.py"
    detail = {"call_id": f"call_{number}", "args": {"path": path}, "ok": True, "files_read": [path]}
    return chain.draft(tenant_id, "tool:call", detail, tool=TOOLS[step // 2 % len(TOOLS)], **common)


def grow(tenant_id, count):
    """Then times single appends, each in a transaction that reaches the disk."""
    from audit import chain
    from audit.reading import head_of
    from audit.redaction import Redactor

    redactor, began = Redactor(), timezone.now()
    for start in range(head_of(tenant_id).seq, count, 1000):
        with patch.object(timezone, "now", return_value=began + start * SPACING):
            chain.link([draft(tenant_id, number, redactor) for number in range(start, min(start + 1000, count))])
    appends = [timed(chain.link, [draft(tenant_id, count + number, redactor)]) * 1000 for number in range(ROUNDS)]
    report(f"An append, at {count:,} records", appends, "µs")


def time_proofs(owner, tenant_id):
    from audit.tree import prove_inclusion

    started = time.perf_counter()
    size = int(owner.send("GET", "/api/audit/checkpoint", timeout=None).text.split("\n")[1])
    print(f"The first checkpoint, which builds the whole tree, took {time.perf_counter() - started:.1f} s.")
    numbers = random.Random(1).sample(range(1, size), ROUNDS)
    report("An empty request, for comparison", [timed(owner.get, "/api/retention") for _ in numbers], "ms")
    for route, name in (("inclusion", "seq"), ("consistency", "old_size")):
        times = [timed(owner.get, f"/api/audit/proofs/{route}", size=size, **{name: each}) for each in numbers]
        report(f"A proof of {route}", times, "ms")
    report("The proof alone, without a request", [timed(prove_inclusion, tenant_id, [n], size) for n in numbers], "ms")


def time_pages(owner, count):
    member, run = f"{7:024x}", f"{count // RUN // 2:024x}"
    middle = owner.get("/api/audit", run_id=run)["results"][0]["time"]
    for label, query in {
        "run": {"run_id": run},
        "type": {"type": "agent.prompt"},
        "tool and actor, newest first": {"tool": "edit_file", "actor": member, "order": "desc"},
        "type and actor that never meet": {"type": "tenant:create", "actor": member},
        "tool and type that never meet": {"tool": "read_file", "type": "model:call"},
        "time": {"since": middle},
    }.items():
        report(f"A page, by {label}", [timed(owner.get, "/api/audit", **query) for _ in range(15)], "ms")


def time_command(label, count, installation, *arguments):
    """The whole process, with its start. A fresh parent, since a child's peak of memory begins at its parent's."""
    measuring = "import os, subprocess, sys; print(*os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2][:3])"
    command = [sys.executable, "-c", measuring, *installation.program, "audit", "verify", *map(str, arguments)]
    started = time.perf_counter()
    output = subprocess.run(command, env=installation.environment, capture_output=True, text=True, check=True).stdout
    seconds, peak = time.perf_counter() - started, int(output.split()[-1]) >> 10
    assert "is whole" in output, output
    print(f"{label}: {count / seconds:,.0f} records a second, in {peak} MB.")


def time_export(owner, path, count):
    started = time.perf_counter()
    with owner.http.stream("GET", "/api/audit/export") as answer, path.open("wb") as file:
        file.writelines(answer.iter_bytes())
    print(f"Export: {count / (time.perf_counter() - started):,.0f} records a second, {path.stat().st_size >> 20} MB.")


def main(size="embedded", count=1_000_000):
    count, hourly = int(count), {"CHECKPOINT_SECONDS": 3600}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if size == "cluster":
            (server,) = stack.enter_context(Cluster(folder, durable=True, **hourly)).start("web")
        else:
            stack.callback((server := Installation(folder, **hourly).up()).kill)
        made = server.run("tenant", "create", "large", "--owner", "owner", "--json")
        owner = server.client(json.loads(made.stdout)["token"])
        tenant_id, key = owner.get("/api/me")["tenant"]["id"], owner.get("/api/audit/status")["verifier"]
        print(f"{os.cpu_count()} cores, {size}. Medians.")
        os.environ.update(server.environment)
        load_django()
        grow(tenant_id, FEW)
        grow(tenant_id, count)
        time_proofs(owner, tenant_id)
        time_pages(owner, count)
        time_export(owner, export := folder / "audit.jsonl", count)
        time_command("Verifying the export", count, server, "--file", export, "--key", key)
        time_command("Verifying the database", count, server, "--tenant", "large")


if __name__ == "__main__":
    main(*sys.argv[1:])
