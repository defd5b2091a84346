"""Fills a tenant with one of most things, and reads all of it back."""

import json
import re

from tests.agents.test_skills import skill
from tests.changes.steps import write
from tests.policy.steps import add_rule, answer, waiting
from tests.released.interface import present_schema
from tests.rewinding.steps import fork, now, rewind
from tests.support.files import image, upload
from tests.support.job import do_the_main_job
from tests.support.model import call, calls

# These tell of the machine, the build or the moment, or they expire.
_PASSING = re.compile(r"/(health|index|sandbox|deliveries|tokens|policy$|model-setup|audit/(status|verify|feed|types))")


def fill(owner, model, origin, **connection):
    """Returns a session with hunks of each decision, to go on with."""
    do_the_main_job(owner, model, origin, **connection)
    repo, endpoint = (owner.list(path)[0]["id"] for path in ("/api/repos", "/api/models"))
    team = owner.post("/api/teams", {"name": "Payments", "member_ids": [owner.id]})["id"]
    for path, body in {
        f"repos/{repo}/grants": {"level": "read", "team_id": team},
        "budgets": {"scope": "tenant", "limit": "100"},
        "model-routes": {"name": "Cheapest", "model_ids": [endpoint], "order": "cost"},
        "agent/profiles": {"name": "Reader", "tools": ["read_*"], "mode": "plan"},
        "skills": {"content": skill("style", "House style.", "Use plain words.")},
        "templates": {"name": "again", "text": "Look again at $1."},
        "hooks": {"name": "Lint", "when": "after", "tool": "move_file", "command": ["true"]},
        "mcp/servers": {"name": "desk", "command": ["true"], "credentials": {"KEY": "a-long-key"}, "enabled": False},
        "webhooks": {"url": model.url, "enabled": False},
        "chats": {"name": "Team chat", "platform": "slack", "api_url": model.url},
        "automations": {"name": "Triage", "kind": "webhook", "repo_id": repo, "prompt": "See {{payload.title}}."},
        "holds": {"member_id": owner.id, "reason": "A dispute"},
    }.items():
        owner.post(f"/api/{path}", body)
    upload(owner, "/api/knowledge/documents", "handbook.md", b"# Refunds\n\nThey need two approvals.\n")
    add_rule(owner, "ask", ("path", "glob", "calc.py"), tool="delete_file")

    first = owner.open_session(repo)
    files = [upload(owner, "/api/attachments", *each)["id"] for each in (("a.log", b"Failed.\n"), ("a.png", image()))]
    model.script(calls(("remember", {"text": "Deploy on Mondays."}), ("search_knowledge", {"query": "refund"})))
    model.script(call("delete_file", path="calc.py"), calls(write("a.txt", "one\n"), write("b.txt", "二\n")))
    run = owner.post(f"{first.path}/run", {"prompt": "Begin.", "attachment_ids": files})["id"]
    answer(owner, waiting(owner), "denied", comment="Keep it.")
    first.wait(run)
    session, point = fork(first), now(first)
    model.script(calls(write("a.txt", "undone\n")))
    session.run("A wrong turn.")
    rewind(session, point)
    session.wait(owner.post(f"{session.path}/compact", {})["run_id"])
    session.change.stage("c.txt", "three\n")
    for path, decision in (("a.txt", "accepted"), ("c.txt", "rejected")):
        session.change.decide(session.change.hunks(path), decision)
    owner.post(f"{session.change.path}/reviews", {"comments": [{"path": "b.txt", "text": "Why?"}]})
    session.change.check("test")
    session.run("Go on.")
    owner.post("/api/audit/keys/rotate")
    return session


def read(owner, path):
    """Its JSON without the server's address, or None if it gives none."""
    response = owner.send("GET", path)
    if response.status_code != 200 or response.headers["Content-Type"] != "application/json":
        return None
    return json.loads(response.text.replace(owner.url, ""))


def read_all(owner):
    """Each route that takes no more than an id, with each id that its list gives."""
    answers = {}
    ids = {
        "/api/agent/runs": {each["run_id"] for each in owner.audit(type="agent.prompt")},
        "/api/commits": {each["detail"]["commit"] for each in owner.audit(type="change:commit")},
        "/api/approvals": {each["detail"]["approval_id"] for each in owner.audit(type="approval:request")},
    }
    ids["/api/audit/runs"] = ids["/api/agent/runs"]
    ids["/api/agent/sessions"] = {each["id"] for each in owner.list("/api/agent/sessions", scope="all")}
    for route, methods in sorted(present_schema()["paths"].items()):
        if "get" not in methods or _PASSING.search(route) or "_id}" in route:
            continue
        collection, named, _ = route.partition("/{id}")
        listed = [each["id"] for each in answers.get(collection, {}).get("results", ())] if named else [""]
        for path in (route.replace("{id}", id) for id in sorted(ids.get(collection, listed) if named else listed)):
            if (found := read(owner, path)) is not None:
                answers[path] = found
    return answers
