"""`make bench`: how soon a webhook is acknowledged, and that a burst of deliveries loses none and doubles none.

It runs `countersign up` as shipped. Each delivery has a connection of its own and a body of 2 KB, and starts a real
run against the scripted model. What became of them is counted through the API.
"""

import json
import os
import random
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tests.automations.steps import GOING, Automation, signed
from tests.support.model import ScriptedModel
from tests.support.origins import Origin
from tests.support.process import Installation
from tests.support.waiting import wait_for

SINGLES = 100
BURST = 1000
SENDERS = 20


def deliver(hook, number):
    """Returns the milliseconds that it took, and whether it was known as a repeat."""
    body, url = json.dumps({"number": number, "log": "x" * 2000}), urlsplit(hook.url)
    headers, connection = signed(hook.secret, f"msg-{number}", body), HTTPConnection(url.netloc, timeout=120)
    started = time.perf_counter()
    connection.request("POST", url.path, body, headers)
    answer = (response := connection.getresponse()).read()
    took = (time.perf_counter() - started) * 1000
    connection.close()
    assert response.status == 202, answer
    return took, json.loads(answer)["repeat"]


def report(label, times):
    median, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"{label:<48}{median:6.1f} ms  (p95 {high:.1f}, most {max(times):.1f})")


def wait_until_run(hook, count):
    def done():
        state = hook.get()
        return state["last_30_days"]["runs"] >= count and state["last_firing"]["status"] not in GOING

    wait_for(done, f"{count} runs", 900, pause=0.1 if count <= SINGLES else 1)


def one_at_a_time(hook):
    idle = []
    for number in range(SINGLES):
        idle.append(deliver(hook, number)[0])
        wait_until_run(hook, number + 1)
    report("Acknowledge a delivery, idle server", idle)
    report("Acknowledge a repeat", [deliver(hook, number)[0] for number in range(SINGLES)])
    report("Acknowledge one, while earlier ones run", [deliver(hook, SINGLES + n)[0] for n in range(SINGLES)])
    wait_until_run(hook, 2 * SINGLES)


def burst(hook):
    # Half of the repeats go straight after their originals, to race them, and the others at random.
    count, shuffle = BURST // 2, random.Random(1).shuffle
    shuffle(groups := [*([n, n] for n in range(count // 2)), *([n] for n in range(count // 2, count) for _ in "12")])
    started = time.perf_counter()
    with ThreadPoolExecutor(SENDERS) as pool:
        answers = list(pool.map(lambda number: deliver(hook, number), [n for group in groups for n in group]))
    acknowledged = time.perf_counter() - started
    report(f"Acknowledge one of a burst, {SENDERS} senders", [took for took, _ in answers])
    wait_until_run(hook, count)
    rows = wait_for(lambda: all(row["status"] not in GOING for row in hook.history()) and hook.history(), pause=1)
    ended = time.perf_counter() - started

    sessions = [each for each in hook.client.list("/api/agent/sessions") if each["title"] == hook.name]
    ran = Counter(int(hook.prompt({"session_id": each["id"]}).split("\n")[1]) for each in sessions)
    lost, doubled = len(set(range(count)) - set(ran)), ran.total() - len(ran)
    repeats, succeeded = sum(repeat for _, repeat in answers), sum(row["status"] == "succeeded" for row in rows)
    print(f"{BURST:,} deliveries were acknowledged in {acknowledged:.1f} s, {repeats} of them as repeats.")
    print(f"{succeeded} runs had succeeded after {ended:.1f} s. Lost: {lost}. Doubled: {doubled}.")
    assert (lost, doubled, repeats, succeeded, len(rows)) == (0, 0, count, count, count)


def main():
    print(f"{os.cpu_count()} cores. Medians.")
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), ScriptedModel()
        installation = Installation(folder / "server", LOCAL_REPO_ROOTS=folder / "repos")
        try:
            owner = installation.up().create_tenant()
            owner.add_model(model)
            repo = owner.connect(Origin(folder / "repos" / "bench", {"README.md": "# Bench\n"}))
            for measure in (one_at_a_time, burst):
                measure(Automation(owner, repo, "webhook", "Look into {{payload.number}}", overlap="allow"))
        finally:
            installation.kill()


if __name__ == "__main__":
    main()
