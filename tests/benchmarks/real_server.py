"""Drives whole runs through a real model server, on each API that it offers. It is not part of `make bench`.

    python -m tests.benchmarks.real_server http://127.0.0.1:8080/v1 [--preset llama-cpp] [--api anthropic]

A key is read from MODEL_KEY. On each API the model must read a file with a tool, and say the word in it.
Then each API takes over another's session, and so is sent its calls and results.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

from tests.support.origins import Origin
from tests.support.process import Installation

APIS = ("openai-chat", "openai-responses", "anthropic")
WORD = "marmalade"
PROMPT = "Call read_file on notes.txt, then tell me the password that it holds."


def run(session, prompt):
    """Prints each step. Returns the run's events."""
    client, seen = session.client, len(session.events())
    id = session.start(prompt)
    while not client.get(f"/api/agent/runs/{id}")["ended_at"]:
        time.sleep(0.5)
    events = [(event["type"], event["data"]) for event in session.events()[seen:]]
    for type, data in events:
        if type == "message":
            print(f"  thought {data['reasoning'][:50]!r}, said {data['text'][:70]!r}")
        elif type == "tool_call":
            print(f"  called {data['tool']} {data['args']}")
        elif type == "turn_end":
            print("  tokens:", ", ".join(f"{n} {kind.removesuffix('_tokens')}" for kind, n in data["usage"].items()))
        elif type in ("retry", "caution") or data.get("error"):
            print(f"  {type}: {data}")
    return events


def went_well(events):
    """No attempt failed, and the server counted every call."""
    end = events[-1][1]
    return end["status"] == "succeeded" and not end["estimated_calls"] and all(type != "retry" for type, _ in events)


def drive(owner, repo, models):
    sessions = [owner.open_session(repo, model_id=id) for id in models.values()]
    for api, session in zip(models, sessions, strict=True):
        print(api)
        events = run(session, PROMPT)
        answer = next((data["text"] for type, data in reversed(events) if type == "message"), "")
        yield f"{api}: a tool call and its result", went_well(events) and WORD in answer.lower()
    for place, (api, id) in enumerate(models.items() if len(models) > 1 else ()):
        print(f"Another API's session, now on {api}")
        owner.patch(sessions[place - 1].path, {"model_id": id})
        yield f"{api}: another API's history", went_well(run(sessions[place - 1], "Say that password again."))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("--model", help="By default, the first that the server lists.")
    parser.add_argument("--preset", default="")
    parser.add_argument("--api", action="append", choices=APIS, help="By default, all three.")
    parser.add_argument("--most-output", type=int, default=2000)
    options, key = parser.parse_args(), os.environ.get("MODEL_KEY", "")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    name = options.model or httpx2.get(f"{options.url}/models", headers=headers).json()["data"][0]["id"]
    with tempfile.TemporaryDirectory() as temporary:
        folder, host = Path(temporary), urlsplit(options.url).hostname
        installation = Installation(folder, LOCAL_REPO_ROOTS=folder / "repos", PRIVATE_HOSTS=host, RUN_STEPS=4)
        try:
            owner = installation.up().create_tenant()
            repo = owner.connect(Origin(folder / "repos" / "notes", {"notes.txt": f"The password is {WORD}.\n"}))
            fields = {"base_url": options.url, "model": name, "api_key": key, "preset": options.preset}
            fields["max_output_tokens"] = options.most_output
            models = {
                api: owner.post("/api/models", {"name": api, "api": api, **fields})["id"] for api in options.api or APIS
            }
            outcomes = dict(drive(owner, repo, models))
        finally:
            installation.kill()
    for what, passed in outcomes.items():
        print("passed" if passed else "FAILED", what)
    sys.exit(not all(outcomes.values()))


if __name__ == "__main__":
    main()
