"""The dimensions of one piece of work. Each builds its size, and then yields the operations that it bears on."""

from tests.benchmarks.growth import seeding
from tests.benchmarks.growth.operations import (
    TURNS,
    accept,
    add_file,
    everyday,
    flat,
    get,
    linear,
    reading,
    run,
    writing,
)
from tests.support.api import unique
from tests.support.waiting import wait_for


def wait_for_index(member, repo, files):
    """Seldom asks, since an answer costs a walk over all the files."""
    wait_for(lambda: member.get(f"/api/repos/{repo}/index")["indexed"] == files, "the index", 900, files / 20_000)


def files(site, size):
    """Files in a repository"""
    owner, origin, made = site.tenant(), site.origin(size), []
    yield linear("Connect it", lambda: made.append(owner.connect(origin)), rounds=1)
    member, path = owner.add_bot("developer", repo := made[0], "commit"), f"/api/repos/{repo}"
    yield linear("Index it", lambda: wait_for_index(member, repo, size), rounds=1)
    yield flat("Read a file", get(member, f"{path}/file", path="d0/f0.py"))
    yield flat("List a folder", get(member, f"{path}/tree", path="d0"))
    yield linear("Find a file by name", get(member, f"{path}/paths", q="f77"))
    yield linear("Search its text", get(member, f"{path}/search", q="value_4321 "))
    change = member.open_session(repo).change
    yield flat("Stage a new file", lambda: add_file(change))
    yield flat("Accept it", lambda id: accept(change, id), lambda: add_file(change))
    yield flat(f"A run of {TURNS} new files", writing(site.model), lambda: member.open_session(repo), rounds=3)
    yield from everyday(site, member, repo)


def events(site, size):
    """Events in a session"""
    owner, repo, member = site.team()
    reading(site.model)(session := member.open_session(repo))
    seeding.repeat_events(owner.tenant_id, session.id, size)
    change, path = session.change, session.path
    yield flat("Open it at its end", lambda: (member.get(path), member.get(f"{path}/events", last=200)))
    yield flat("List the sessions", get(member, "/api/agent/sessions"))
    yield linear("Search the sessions", get(member, "/api/agent/sessions", q="absent"))
    yield linear("Read all of it", lambda: member.list(f"{path}/events", limit=10_000), rounds=3)
    yield linear("Export it", lambda: member.send("GET", f"{path}/export").raise_for_status(), rounds=3)
    yield flat("Stage a new file", lambda: add_file(change))
    yield flat("Accept it", lambda id: accept(change, id), lambda: add_file(change))
    writing(site.model)(session)
    yield flat("Read the hunks' reasons", get(member, f"{change.path}/reasons"))
    end = member.get(path)["last_seq"]
    yield linear("Rewind it", lambda: member.post(f"{path}/rewind", {"seq": end}))
    yield linear("Fork it", lambda: member.post(f"{path}/fork", {}), rounds=3)
    yield linear("A run of one reply", lambda: run(session, site.model, []), rounds=3)
    yield linear(f"A run of {TURNS} reads", lambda: reading(site.model)(session), rounds=3)


def hunks(site, size):
    """Hunks in a change"""
    owner, repo, member = site.team(500, seeding.text_of)

    def staged():
        session = member.open_session(repo)
        seeding.stage_hunks(owner.tenant_id, (change := session.change).id, size)
        change.session, whole = session, change.get()
        change.revision, change.ids = whole["revision"], [h["id"] for file in whole["files"] for h in file["hunks"]]
        assert len(change.ids) == size
        return change

    change = staged()
    path, ids = change.path, iter(change.ids)
    yield linear("Read the change", get(member, path))
    yield linear("Read its first 10 files", get(member, path, first=10))
    yield flat("Accept a hunk", lambda: accept(change, next(ids)))
    yield flat("Stage a new file", lambda: add_file(change))
    yield flat(f"A run of {TURNS} new files", lambda: writing(site.model)(change.session), rounds=3)
    yield linear("List what waits for review", get(member, "/api/reviews"))
    yield linear("Read what is new since a look", get(member, f"{path}/look/since"), rounds=3)
    yield linear("Look for secrets", get(member, f"{path}/secrets"))
    yield linear("Export a patch", lambda: member.send("GET", f"{path}/patch").raise_for_status(), rounds=3)
    yield linear("Fork its session", lambda: member.post(f"{change.session.path}/fork", {}), rounds=1)
    change, bodies = staged(), []
    yield linear("Accept half of each file", lambda: bodies.append(accept(change, *change.ids[::2])), rounds=1)
    yield linear("Plan the commit", get(member, f"{change.path}/commit"))
    yield linear("Commit it", lambda: member.post(f"{change.path}/commit", bodies[0]), rounds=1)


def rules(site, size):
    """Path rules, on 5,000 files"""
    owner, repo, member = site.team(5000)
    wait_for_index(member, repo, 5000)
    seeding.add_rules(owner.tenant_id, repo, size)
    path = f"/api/repos/{repo}"
    last = f"{path}/path-rules/{owner.list(f'{path}/path-rules')[-1]['id']}"

    def edit_a_rule():
        owner.put(last, {"pattern": unique("name"), "effect": "deny", "access": "read"})

    yield flat("A page of rules", get(owner, f"{path}/path-rules", limit=50))
    yield flat("Edit a rule", edit_a_rule)
    yield linear("List a folder after that", lambda _: member.get(f"{path}/tree", path="d0"), edit_a_rule, rounds=3)
    yield flat("List it again", get(member, f"{path}/tree", path="d0"))
    yield flat("Read a file", get(member, f"{path}/file", path="d0/f0.py"))
    yield flat("Search its text", get(member, f"{path}/search", q="value_4321 "))
    yield from everyday(site, member, repo)


DIMENSIONS = {each.__name__: each for each in (files, events, hunks, rules)}
