"""Proves `countersign eval` on 20 tasks from three real repositories. It is not part of `make bench`.

    python -m tests.benchmarks.evaluation CLONES FOLDER --allow-host INDEX [--pi-prefix PREFIX]

The true patch must score 100% and an empty one 0%. A scripted model that writes the true patch's files through each
agent's own tools must score 100% too, or the harness is losing work on its way. FOLDER keeps the tasks and results.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.model import KEY, ScriptedModel, calls, say

REPOSITORIES = {
    "mahmoud__boltons": ("967864f89791509f9eb36b22b4579d36b72a6df2", 7),
    "andialbrecht__sqlparse": ("60cdc649726bf1bc4f1b336050560b336da715ec", 7),
    "tkem__cachetools": ("28d4506f2a49d781ffbcecb095fa7aba5bb80aff", 6),
}
ENVIRONMENT = ["--setup", "python3 -m venv .venv && pip install pytest", "--test", "PYTHONPATH=src python -m pytest"]


def evaluate(*words):
    command = [sys.executable, "-m", "countersign", "eval", *map(str, words)]
    return subprocess.run(command, env={**os.environ, "MODEL_KEY": KEY}, stdout=subprocess.PIPE, check=True).stdout


def knowing(tasks, clones):
    """A model that knows each fix."""

    def reply(request):
        if request["messages"][-1]["role"] == "tool":
            return say("Done.")
        asked = json.dumps(request["messages"])
        task = next(each for each in tasks if json.dumps(each["problem_statement"])[1:-1] in asked)
        name, _, commit = task["instance_id"].rpartition("-")
        tool = "write_file" if any(each["function"]["name"] == "write_file" for each in request["tools"]) else "write"
        paths = [line.removeprefix("+++ b/") for line in task["patch"].split("\n") if line.startswith("+++ b/")]
        files = {
            path: subprocess.check_output(["git", "show", f"{commit}:{path}"], cwd=clones / name) for path in paths
        }
        return calls(*((tool, {"path": path, "content": content.decode()}) for path, content in files.items()))

    return reply


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, help=f"It holds {', '.join(REPOSITORIES)}.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--allow-host", action="append", required=True, help="Each host that pip needs.")
    parser.add_argument("--pi-prefix", help="The prefix under which Pi is installed.")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    path, results = options.folder / "tasks.jsonl", options.folder / "results"
    shared = ["--jobs", 2, *(f"--allow-host={host}" for host in options.allow_host)]
    for name, (tip, count) in REPOSITORIES.items():
        wanted = ["--from", tip, "--count", count, "--max-lines", 120]
        evaluate("make", options.clones / name, "--output", path, *wanted, *ENVIRONMENT, *shared)

    model = ScriptedModel()
    model.otherwise = knowing([json.loads(line) for line in path.read_text().splitlines()], options.clones)
    agents = [f"--agent={name}" for name in ("gold", "empty", "countersign")]
    agents += ["--agent=pi", "--pi-prefix", options.pi_prefix] if options.pi_prefix else []
    places = ["--clones", options.clones, "--results", results, "--base-url", model.url]
    places += ["--max-output-tokens", 64_000]  # it writes whole files
    scores = json.loads(evaluate("run", path, *places, "--model", "scripted", *agents, *shared, "--json"))["scores"]
    print(evaluate("report", results).decode())
    sys.exit(any(score["failed" if score["agent"] == "empty" else "passed"] != 20 for score in scores))


if __name__ == "__main__":
    main()
