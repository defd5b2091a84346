"""`make bench`: what the product adds between a model's reply and its next request, and the time to start.

It runs `countersign up` as shipped, in a process of its own. The scripted model takes the times: from the
last byte of one reply to the last byte of the next request. Each turn reads another 4 KB file.
"""

import os
import platform
import statistics
import tempfile
import time
from pathlib import Path

from tests.support.model import ScriptedModel, call
from tests.support.origins import Origin
from tests.support.process import Installation

TURNS = 210
ROUNDS = 3
FILES = {
    f"src/part_{number}.py": "".join(f"value_{number:03}_{line:02} = '{'x' * 46}'\n" for line in range(64))
    for number in range(TURNS)
}


def time_turns(session, model):
    """Milliseconds after each of the turns."""
    for record in (model.bodies, model.arrived_at, model.answered_at):
        record.clear()
    model.script(*(call("read_file", path=path) for path in FILES))
    with session.stream("POST", "run", json={"prompt": "Read every file."}) as events:
        assert [event.json() for event in events][-1]["data"]["status"] == "succeeded"
    results = zip(model.tool_results[-TURNS:], FILES.values(), strict=True)
    assert all(content.splitlines()[-1] in result for result, content in results), "a file was not sent"
    return [(asked - answered) * 1000 for answered, asked in zip(model.answered_at, model.arrived_at[1:], strict=False)]


def time_start(installation):
    installation.kill()
    started = time.perf_counter()
    installation.up().client().get("/health/ready")
    return time.perf_counter() - started


def report(label, values, unit):
    low, middle, high = min(values), statistics.median(values), max(values)
    print(f"{label:<48}{middle:6.1f} {unit:<3} (from {low:.1f} to {high:.1f})")


def main():
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}. Medians of {ROUNDS} rounds.")
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), ScriptedModel()
        installations = [Installation(folder / str(n), LOCAL_REPO_ROOTS=folder / "repos") for n in range(ROUNDS)]
        try:
            first_starts = []
            for installation in installations:
                first_starts.append(time_start(installation))
                installation.kill()
            report("Start to ready, empty data folder", first_starts, "s")
            report("Start to ready, after that", [time_start(installation) for _ in range(ROUNDS)], "s")

            owner = installation.create_tenant()
            owner.add_model(model)
            repo = owner.connect(Origin(folder / "repos" / "bench", FILES))
            developer = owner.add_bot("developer", repo, "propose")
            rounds = [time_turns(developer.open_session(repo), model) for _ in range(ROUNDS)]
            for first, last in ((1, 50), (191, 210)):
                medians = [statistics.median(turns[first - 1 : last]) for turns in rounds]
                report(f"Reply to next request, turns {first}-{last}", medians, "ms")
        finally:
            for installation in installations:
                installation.kill()


if __name__ == "__main__":
    main()
