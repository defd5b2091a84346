"""`python -m tests.benchmarks.growth [DIMENSION ...] [--cluster] [--cpu]`: operations at two sizes, on a real server.

It runs `countersign up` as shipped, and writes the rows straight to its database. Times are of whole requests.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from countersign.cli.database import load_django
from tests.support.cluster import Cluster
from tests.support.model import ScriptedModel
from tests.support.process import Installation

USUAL = {"files": 5000, "events": 1000, "hunks": 200, "members": 500, "rules": 100, "tenants": 100, "records": 100_000}
MOST = {"flat": 2, "linear": 15}  # the ratio beyond which a row is marked


def processor_clock(servers):
    """Of the servers and this process. Linux numbers a process's clock from its id."""
    clocks = [~server.process.pid << 3 | 2 for server in servers]
    return lambda: time.process_time() + sum(map(time.clock_gettime, clocks))


def median_ms(operation, clock):
    """A first round fills the caches, unless there is only one."""
    times = []
    for _ in range(operation.rounds + (operation.rounds > 1)):
        ready = operation.prepare() if operation.prepare else None
        started = clock()
        operation.act(ready) if operation.prepare else operation.act()
        times.append((clock() - started) * 1000)
    return statistics.median(times[-operation.rounds :])


def measure(name, dimension, site, clock):
    sizes, times, started = (USUAL[name], USUAL[name] * 10), defaultdict(list), time.monotonic()
    for size in sizes:
        for operation in dimension(site, size):
            times[operation.label, operation.needs].append(median_ms(operation, clock))
    title = f"{dimension.__doc__} ({time.monotonic() - started:.0f} s)"
    print(f"\n{title:<44}{sizes[0]:>10,}{sizes[1]:>10,}  Ratio  Needs")
    for (label, needs), (usual, large) in times.items():
        mark = " (!)" * (large / usual > MOST[needs])
        print(f"  {label:<42}{usual:10.1f}{large:10.1f}{large / usual:7.1f}  {needs}{mark}", flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", metavar="DIMENSION", help=", ".join(USUAL))
    parser.add_argument("--cluster", action="store_true", help="on PostgreSQL and Redis")
    parser.add_argument("--cpu", action="store_true", help="Python's processor time, for a machine that is busy")
    options = parser.parse_args()
    if unknown := set(options.names) - set(USUAL):
        parser.error(f"{', '.join(unknown)}: choose from {', '.join(USUAL)}")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {"LOCAL_REPO_ROOTS": folder / "repos", "CHECKPOINT_SECONDS": 3600}
        if options.cluster:
            servers = stack.enter_context(Cluster(folder, durable=True, **settings)).start("web", "worker")
        else:
            servers = [Installation(folder / "server", **settings).up()]
            stack.callback(servers[0].kill)
        os.environ.update(servers[0].environment)
        load_django()
        from tests.benchmarks.growth import code, people, seeding  # noqa: PLC0415 - they need Django

        dimensions = {**code.DIMENSIONS, **people.DIMENSIONS}
        site = seeding.Site(servers[0], folder / "repos", ScriptedModel())
        clock = processor_clock(servers) if options.cpu else time.perf_counter
        size = "cluster" if options.cluster else "embedded"
        print(f"{os.cpu_count()} cores, {size}. Medians, in ms{' of processor time' * options.cpu}.")
        for name in options.names or USUAL:
            measure(name, dimensions[name], site, clock)


if __name__ == "__main__":
    main()
