"""`make bench`: our bill beside a gateway's own ledger, over real runs with caching, retries, fallback and aborts.

It runs `countersign up` as shipped. Agents read and write Python, English and Chinese in a window of 32,000 tokens,
so they compact too. Each vendor speaks another API and counts tokens in its own way, and none in ours.
"""

import argparse
import json
import queue
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from pydoc_data.topics import topics

from tests.support.gateway import Gateway, Turn, Vendor
from tests.support.model import ScriptedModel
from tests.support.origins import Origin
from tests.support.process import Installation

VENDORS = [
    Vendor(
        "thrifty",
        "openai-responses",
        9,
        3,
        2,
        3,
        {"input": "1.25", "cache_read": "0.125", "output": "10"},
        thinks_unseen=400,
    ),
    Vendor("middling", "openai-chat", 6, 3, 1, 2, {"input": "0.56", "cache_read": "0.07", "output": "1.68"}),
    Vendor(
        "wasteful", "anthropic", 4, 1, 1, 1, {"input": "3", "cache_read": "0.3", "cache_write": "3.75", "output": "15"}
    ),
]
WINDOW = 32_000
REPORTED_WITHIN, ALL_WITHIN = Decimal("0.001"), Decimal("0.02")


def corpus():
    """Python's own modules and manual, and the workbench's Chinese."""
    library, root = Path(json.__file__).parents[1], Path(__file__).parents[2]
    chinese = [json.loads(path.read_text()).values() for path in sorted(root.glob("frontend/src/**/zh-CN.json"))]
    texts = {
        "py": [path.read_text() for path in sorted(library.glob("asyncio/[a-z]*.py"))],
        "txt": list(topics.values())[:20],
        "md": ["\n".join(lines) for lines in chinese if len(lines) > 20][:10],
    }
    chance = random.Random(0)
    return {
        f"{kind}/{number}.{kind}": text[: chance.randrange(500, 12_000)]
        for kind, some in texts.items()
        for number, text in enumerate(some)
    }


class Agent:
    """What the model says. It mostly reads, sometimes writes, and ends a run after ten steps on average."""

    def __init__(self, files, seed):
        self._files, self._chance = files, random.Random(seed)

    def __call__(self, has_tools):
        chance = self._chance
        path, step = chance.choice(list(self._files)), chance.random()
        words = self._files[chance.choice([name for name in self._files if not name.endswith(".py")])]
        if not has_tools or step < 0.1:
            return Turn(words[:1500])
        if step < 0.3:
            written = {"path": f"new/{chance.randrange(10**9)}.txt", "content": self._files[path][:4000]}
            return Turn(words[:100], "write_file", json.dumps(written, ensure_ascii=False))
        return Turn(words[: chance.randrange(300)], "read_file", json.dumps({"path": path}))


def work(owner, repo, files, vendors, calls, seed):
    """Sessions on the first vendor, which fall back on the rest, until so many calls are made. Returns the ledger."""
    chance, agent, gates = random.Random(seed), Agent(files, seed), queue.SimpleQueue()
    gateways = [Gateway(vendor, agent, f"{seed}/{vendor.name}", gates) for vendor in vendors]
    with ExitStack() as stack:
        ids = []
        for gateway in gateways:
            server, vendor = stack.enter_context(closing(ScriptedModel())), gateway.vendor
            server.otherwise = gateway
            settings = {"model": vendor.name, "api": vendor.api, "prices": vendor.prices, "context_window": WINDOW}
            ids.append(owner.add_model(server, **settings))
        session = None
        while sum(len(gateway.ledger) for gateway in gateways) < calls:
            if session is None or chance.random() < 0.3:
                session = owner.open_session(repo, model_id=ids[0], fallback_model_ids=ids[1:])
            run_id = session.start(f"Look into matter {chance.randrange(10**6)}.")
            while not owner.get(f"/api/agent/runs/{run_id}")["ended_at"]:
                try:
                    gates.get(timeout=0.05).wait_until_reached()
                except queue.Empty:
                    continue
                session.stop() if chance.random() < 0.3 else session.steer("Try another way.", when="now")
    return [entry for gateway in gateways for entry in gateway.ledger]


@dataclass
class Bills:
    ours: dict
    ledger: list

    def theirs(self, *fates):
        return sum(entry.cost for entry in self.ledger if entry.fate in fates or not fates)

    @property
    def off_where_reported(self):
        return (Decimal(self.ours["cost"]) - Decimal(self.ours["estimated_cost"])) / self.theirs("reported") - 1

    @property
    def off_where_estimated(self):
        return Decimal(self.ours["estimated_cost"]) / (self.theirs() - self.theirs("reported")) - 1

    @property
    def off(self):
        return Decimal(self.ours["cost"]) / self.theirs() - 1


def measure(owner, repo, files, calls, seed):
    """Each vendor leads for an equal share of the calls, side by side."""

    def lead(place):
        vendors = [VENDORS[place], VENDORS[place - 1]]
        return work(owner, repo, files, vendors, calls / len(VENDORS), f"{seed}/{place}")

    with ThreadPoolExecutor() as pool:
        ledger = [entry for entries in pool.map(lead, range(len(VENDORS))) for entry in entries]
    return Bills(owner.get("/api/usage")["total"], ledger)


def report(seed, bills, summaries):
    fates = ", ".join(f"{count} {fate}" for fate, count in Counter(e.fate for e in bills.ledger).most_common())
    print(f"Seed {seed}: {len(bills.ledger)} calls in the ledger and {bills.ours['calls']} on our bill ({fates}).")
    print(f"  {summaries} summaries, and {bills.ours['cache_hit_rate']:.0%} of input read from a cache")
    print(f"  Where usage was reported {bills.off_where_reported:+8.3%} of ${bills.theirs('reported'):.2f}")
    print(f"  Where it was estimated   {bills.off_where_estimated:+8.3%}")
    print(f"  In all                   {bills.off:+8.3%} of ${bills.theirs():.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    options, files, met = parser.parse_args(), corpus(), True
    with tempfile.TemporaryDirectory() as name:
        installation = Installation(Path(name) / "server", LOCAL_REPO_ROOTS=Path(name) / "repos")
        try:
            origin = Origin(Path(name) / "repos" / "bench", files)
            installation.up()
            for seed in options.seeds:
                owner = installation.create_tenant()
                bills = measure(owner, owner.connect(origin), files, options.calls, seed)
                report(seed, bills, owner.get("/api/usage?purpose=summary")["total"]["calls"])
                met &= abs(bills.off_where_reported) <= REPORTED_WITHIN and abs(bills.off) <= ALL_WITHIN
        finally:
            installation.kill()
    sys.exit(None if met else f"The aim is {REPORTED_WITHIN:.1%} where reported and {ALL_WITHIN:.0%} in all.")


if __name__ == "__main__":
    main()
