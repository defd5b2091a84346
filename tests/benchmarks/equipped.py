"""`make bench`: what a turn costs with every capability set up, beside one with none, on the same server by turns."""

import json
import os
import sqlite3
import statistics
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from agents.engine.weights import weigh_text
from tests.benchmarks.turns import FILES, report, time_turns
from tests.support import mcp_server
from tests.support.model import ScriptedModel, call
from tests.support.origins import Origin
from tests.support.process import Installation

ROUNDS = 9


def skill(name):
    return f"---\nname: {name}\ndescription: How this team does {name}, step by step.\n---\nDo it well.\n"


def equip(owner, repo, folder, mcp_url):
    """Returns what a session is opened with."""
    owner.patch("/api/web", {"hosts": ["127.0.0.1"], "search_url": mcp_url})
    with closing(sqlite3.connect(path := folder / "repos" / "shop.sqlite3")) as database:
        database.execute("CREATE TABLE orders (id)")
    granted = {"all_repos": True, "all_members": True}
    owner.post("/api/databases", {"name": "shop", "kind": "sqlite", "path": str(path), **granted})
    server = owner.post("/api/mcp/servers", {"name": "tickets", "url": mcp_url})
    owner.post(f"/api/mcp/servers/{server['id']}/test")
    for number in range(10):
        owner.post("/api/skills", {"content": skill(f"chore-{number}")})
        owner.post("/api/memories", {"text": f"Part {number} is generated.", "repo_id": repo})
        document = owner.send("POST", f"/api/knowledge/documents?name={number}.md", content="Refunds take a week.")
        owner.put(f"/api/knowledge/documents/{document.json()['id']}/grants", {"all_members": True})
    return {"profile_id": owner.post("/api/agent/profiles", {"name": "All", "instructions": "Take care."})["id"]}


def fixed_part(request):
    return request["messages"][0]["content"] + json.dumps(request["tools"], separators=(",", ":"))


def main():
    print(f"{os.cpu_count()} cores. Medians of {ROUNDS} rounds.")
    with ExitStack() as stack:
        folder, model = Path(stack.enter_context(tempfile.TemporaryDirectory())), ScriptedModel()
        tools = (mcp_server.tool(f"ticket_{number}", id={"type": "string"}) for number in range(10))
        tickets = stack.enter_context(mcp_server.serving(*tools))
        stack.callback((server := Installation(folder / "server", LOCAL_REPO_ROOTS=folder / "repos").up()).kill)
        plain, full = server.create_tenant(), server.create_tenant()
        origins = {plain: FILES, full: {**FILES, ".agents/skills/release/SKILL.md": skill("release")}}
        repos = {owner: owner.connect(Origin(folder / "repos" / owner.id, files)) for owner, files in origins.items()}
        for owner in repos:
            owner.add_model(model)
        plain.open_session(plain.connect(Origin(folder / "repos" / "tiny", {"a": ""}))).run()
        print(f"With nothing set up, the prompt and tools take {weigh_text(fixed_part(model.requests[0])):,} tokens.")

        options = {plain: {}, full: equip(full, repos[full], folder, tickets.url)}
        medians, offered = {plain: [], full: []}, {}
        for _ in range(ROUNDS):
            for owner, repo in repos.items():
                session = owner.open_session(repo, **options[owner])
                if owner is full:  # so that its history has sources with grants of their own
                    model.script(call("search_knowledge", query="refunds"), call("sql_schema", database="shop"))
                    session.run()
                    assert all(each["data"]["ok"] for each in session.events("tool_result")), model.tool_results
                medians[owner].append(statistics.median(time_turns(session, model)))
                offered[owner] = len(json.loads(model.bodies[0])["tools"])
        for owner, label in ((plain, "nothing"), (full, "everything")):
            report(f"A turn with {label} set up ({offered[owner]} tools)", medians[owner], "ms")
        growth = [(more / less - 1) * 100 for less, more in zip(medians[plain], medians[full], strict=True)]
        report("Growth, round by round", growth, "%")


if __name__ == "__main__":
    main()
