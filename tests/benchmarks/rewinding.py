"""`make bench`: how long it takes to fork or rewind a session of 1,000 steps.

It runs `countersign up` as shipped, and the scripted model makes the sessions through real runs. The time is that
of the whole HTTP request.
"""

import os
import tempfile
import time
from pathlib import Path

from tests.benchmarks.turns import FILES, report
from tests.support.api import Session
from tests.support.model import ScriptedModel, call
from tests.support.origins import Origin
from tests.support.process import Installation

STEPS = 1000
STEPS_A_RUN = 100
ROUNDS = 5
PATHS = list(FILES)[:100]


def read_then_edit(step):
    turn, number = divmod(step // 2, len(PATHS))
    if step % 2 == 0:
        return call("read_file", path=PATHS[number])
    name = f"value_{number:03}_{turn * 10:02}"
    return call("edit_file", path=PATHS[number], old_text=name, new_text=name.upper())


def add_a_file(step):
    return call("write_file", path=f"new/{step}.py", content=f"step = {step}\n" * 20)


def make_session(member, repo, model, reply_for):
    session = member.open_session(repo)
    for first in range(0, STEPS, STEPS_A_RUN):
        model.script(*map(reply_for, range(first, first + STEPS_A_RUN)))
        with session.stream("POST", "run", json={"prompt": "Go on."}) as events:
            assert [event.json() for event in events][-1]["data"]["status"] == "succeeded"
        model.bodies.clear()
    return session


def timed(session, route, body):
    started = time.perf_counter()
    answer = session.client.post(f"{session.path}/{route}", body)
    return (time.perf_counter() - started) * 1000, answer


def blobs_of(session):
    return {file["path"]: file["blob"] for file in session.change.get()["files"]}


def measure(session):
    end, whole = session.client.get(session.path)["last_seq"], blobs_of(session)
    print(f"{STEPS:,} steps, {end:,} events, {len(session.change.hunks()):,} hunks in {len(whole):,} files")
    forks = [timed(session, "fork", {}) for _ in range(ROUNDS)]
    assert blobs_of(Session(session.client, forks[-1][1]["id"])) == whole
    report("  Fork at its end", [taken for taken, _ in forks], "ms")
    for label, seq in (("middle", end // 2), ("start", 0)):
        back, forth = [], []
        for _ in range(ROUNDS):
            back.append(timed(session, "rewind", {"seq": seq})[0])
            assert blobs_of(session) != whole
            forth.append(timed(session, "rewind", {"seq": end})[0])
            assert blobs_of(session) == whole
        report(f"  Rewind to its {label}", back, "ms")
        report("  Undo that", forth, "ms")


def main():
    print(f"{os.cpu_count()} cores. Medians of {ROUNDS} rounds.")
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), ScriptedModel()
        installation = Installation(folder / "server", LOCAL_REPO_ROOTS=folder / "repos")
        try:
            owner = installation.up().create_tenant()
            owner.add_model(model, context_window=10_000_000)
            repo = owner.connect(Origin(folder / "repos" / "bench", FILES))
            developer = owner.add_bot("developer", repo, "propose")
            for reply_for in (read_then_edit, add_a_file):
                measure(make_session(developer, repo, model, reply_for))
        finally:
            installation.kill()


if __name__ == "__main__":
    main()
