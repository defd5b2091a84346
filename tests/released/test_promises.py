"""Programs written against any release keep working, and what it stored opens whole."""

import json

import pytest

from tests.released.data import read
from tests.released.interface import Terms, present_names, present_schema
from tests.released.shelf import RELEASES, edit, load
from tests.rewinding.steps import rewind, seqs
from tests.support.api import Session
from tests.support.model import KEY

ADVICE = "A release promised these. Only if that version is not out yet: make freeze"
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@each_release
def test_its_names_are_all_here_and_its_migrations_unchanged(release):
    assert sorted(set((release / "names.txt").read_text().splitlines()) - present_names()) == [], ADVICE


@each_release
def test_its_routes_and_events_take_and_give_all_that_they_did(release):
    assert Terms(load(release / "openapi.json.gz")).broken_by(Terms(present_schema())) == [], ADVICE


def schema_of(fields, required=()):
    content = {"content": {"json": {"schema": {"type": "object", "properties": fields, "required": required}}}}
    operation = {"requestBody": content, "responses": {"200": content}}
    return {"components": {"schemas": {}}, "paths": {"/a": {"post": operation}}}


TEXT = {"type": "string", "enum": ["x", "y"], "maxLength": 9}


@pytest.mark.parametrize(
    ("fields", "required", "breaks"),
    [
        ({"a": {**TEXT, "enum": ["x", "y", "z"], "maxLength": 10}, "b": TEXT}, ["a"], None),
        ({"b": TEXT}, [], "gone: POST /a takes json .a"),
        ({"a": TEXT}, [], "gone: POST /a gives 200 json .a always"),
        ({"a": TEXT, "b": TEXT}, ["a", "b"], "new: POST /a takes json  needs b"),
        ({"a": {**TEXT, "type": ["string", "null"]}}, ["a"], "new: POST /a gives 200 json .a may be null"),
        ({"a": {**TEXT, "enum": ["x"]}}, ["a"], "gone: POST /a takes json .a as 'y'"),
        ({"a": {**TEXT, "maxLength": 8}}, ["a"], "lower: POST /a takes json .a maxLength"),
    ],
)
def test_what_counts_as_a_break(fields, required, breaks):
    found = Terms(schema_of({"a": TEXT}, ["a"])).broken_by(Terms(schema_of(fields, required)))
    assert breaks in found if breaks else found == []


def differences(then, now, at):
    """There may be more fields now, and more at the end of a list."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name, each in then.items():
            yield from differences(each, now.get(name, "(absent)"), f"{at}.{name}")
    elif isinstance(then, list) and isinstance(now, list) and len(now) >= len(then):
        for place, each in enumerate(then):
            yield from differences(each, now[place], f"{at}[{place}]")
    elif then != now:
        yield at, then, now


@each_release
@pytest.mark.lengthy
def test_its_data_reads_the_same_and_its_work_goes_on(release, install, model, make_origin):
    then, server, origin = load(release / "answers.json.gz"), install(), make_origin()
    origin.git("fetch", "--quiet", release / "origin.bundle", "refs/*:refs/*")
    restored = server.run("restore", release / "backup.gz")
    assert (restored.stderr, restored.stdout.splitlines()[1:]) == ("", ["Every audit chain is whole."])
    edit(server, "UPDATE tenants_repository SET url = ?", [str(origin.path)])  # no route moves an origin
    owner = server.up().client(then["token"])

    for path, answer in then["answers"].items():
        now = json.loads(json.dumps(read(owner, path)).replace(str(origin.path), then["origin"]))
        assert list(differences(answer, now, path)) == []
    keys = [f"--key={key['verifier']}" for key in owner.list("/api/audit/keys")]
    assert server.run("audit", "verify", "--file", release / "audit.jsonl", *keys).returncode == 0

    session = Session(owner, then["session_id"])
    owner.patch(f"/api/models/{owner.get(session.path)['model_id']}", {"base_url": model.url, "api_key": KEY})
    session.run("And now?")
    assert model.messages[: len(then["told"])] == then["told"]
    rewind(session, seqs(session, "agent_start")[-2] - 1)
    session.change.decide(session.change.hunks("c.txt"), "pending")
    session.change.commit_all()
    assert origin.changed() == ["a.txt", "b.txt", "c.txt"]
    assert (owner.get("/api/audit/verify")["ok"], len(owner.list("/api/audit/keys"))) == (True, len(keys))
