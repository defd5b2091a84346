"""`make bench`: a cluster under many runs at once. With `--soak MINUTES`, its memory over that long instead.

One web server, a worker for each of two cores and a scheduler run as shipped, on PostgreSQL with fsync and on Redis.
"""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
import psycopg

from tests.benchmarks.crowd import REPLY_SECONDS, Crowd, PacedModel
from tests.benchmarks.turns import FILES
from tests.support.cluster import Cluster
from tests.support.origins import Origin

TENANTS, MEMBERS = 10, 5


def say(label, value):
    print(f"{label:<48}{value}", flush=True)


class Bench:
    def __init__(self, cluster, model, folder):
        self.cluster, self.model = cluster, model
        self.web, _, *self.workers = cluster.start("web", "scheduler", "worker", "worker")
        origin, self.members = Origin(folder / "repos/bench", FILES), []
        for _ in range(TENANTS):
            owner = self.web.create_tenant()
            owner.add_model(model)
            repo = owner.connect(origin)
            self.members += [(owner.add_bot("developer", repo, "propose"), repo) for _ in range(MEMBERS)]
        self.database = psycopg.connect(cluster.postgres.url, autocommit=True)

    def session(self, number):
        client, repo = self.members[number * MEMBERS % len(self.members) + number // TENANTS % MEMBERS]
        return client.open_session(repo)

    def megabytes(self):
        return [psutil.Process(node.process.pid).memory_info().rss / 1e6 for node in (self.web, *self.workers)]

    def connections(self):
        query = (
            "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        return self.database.execute(query).fetchone()[0]

    async def load(self, runs, turns, spread=REPLY_SECONDS):
        """Returns the crowd, and the most memory and connections seen."""
        sessions = await asyncio.gather(*(asyncio.to_thread(self.session, number) for number in range(runs)))
        crowd, self.model.turns, samples = Crowd(self.web.port), turns, []
        everyone = asyncio.gather(*(crowd.run(each, spread * n / runs) for n, each in enumerate(sessions)))
        while not everyone.done():
            samples.append((sum(self.megabytes()), await asyncio.to_thread(self.connections)))
            await asyncio.wait([everyone], timeout=0.5)
        everyone.result()
        return crowd, *map(max, zip(*samples, strict=True))


async def measure(bench):
    _, warm, _ = await bench.load(TENANTS, 2)
    crowd, _, _ = await bench.load(100, 35, spread=10.1)
    for label, samples in (("Event to its watcher", crowd.delays), ("A whole step, less the model", crowd.steps)):
        times = [each for going, each in samples if going == 100]
        say(f"{label}, 100 runs, median", f"{statistics.median(times):6.1f} ms  (of {len(times):,})")
        say("The same, 95th percentile", f"{statistics.quantiles(times, n=20)[-1]:6.1f} ms")

    started = time.monotonic()
    crowd, peak, connections = await bench.load(500, 10)
    say(
        "500 runs of 11 replies, with 500 watchers",
        f"{dict(Counter(crowd.endings))} in {time.monotonic() - started:.0f} s",
    )
    say("Most going at once", f"{crowd.most_going:6}")
    say("Memory for each extra run and its watcher", f"{(peak - warm) / (500 - TENANTS):6.2f} MB")
    say("Most database connections", f"{connections:6}")

    bench.model.turns, session = 3, await asyncio.to_thread(bench.session, 0)
    crowd = Crowd(bench.web.port)
    running = asyncio.create_task(crowd.run(session))
    await asyncio.sleep(3)
    for worker in bench.workers:
        worker.kill()
    started = time.monotonic()
    bench.workers[0].begin(empty=True)
    while "resumed" not in crowd.endings:
        await asyncio.sleep(0.05)
    say("From kill -9 of its worker to a run going on", f"{time.monotonic() - started:6.1f} s")
    await running


async def soak(bench, minutes):
    """Fifty runs are kept going, each in a new session."""
    crowd, bench.model.turns, until = Crowd(bench.web.port), 10, time.monotonic() + minutes * 60

    async def keep_going(number):
        await asyncio.sleep(number * 0.44)
        while time.monotonic() < until:
            await crowd.run(await asyncio.to_thread(bench.session, number))

    everyone = asyncio.gather(*map(keep_going, range(50)))
    for tenth in range(1, 11):
        await asyncio.sleep(minutes * 6)
        web, *workers = (f"{each:.1f}" for each in bench.megabytes())
        say(f"After {minutes * tenth / 10:g} minutes", f"web {web} MB, workers {' and '.join(workers)} MB")
    await everyone
    say("Runs", dict(Counter(crowd.endings)))


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", type=float, metavar="MINUTES")
    minutes, model = parser.parse_args().soak, PacedModel(list(FILES))
    await model.start()
    print(f"{os.cpu_count()} cores, shared with PostgreSQL, Redis, the model and the watchers.")
    with (
        tempfile.TemporaryDirectory() as name,
        Cluster(Path(name), durable=True, LOCAL_REPO_ROOTS=Path(name) / "repos") as cluster,
    ):
        bench = Bench(cluster, model, Path(name))
        await (soak(bench, minutes) if minutes else measure(bench))


if __name__ == "__main__":
    asyncio.run(main())
