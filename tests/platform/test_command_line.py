"""`countersign`, as an operator runs it."""

import json
import signal
import socket
import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from tests.support.api import Session
from tests.support.process import Installation


def log_in(installation):
    browser = installation.client()
    browser.log_in("admin", installation.password)
    return browser


@pytest.mark.lengthy
def test_an_empty_installation_from_its_first_tenant_to_a_broken_chain(install):
    installation = install().up()
    data = installation.folder / "data"
    assert "countersign tenant create" in installation.output
    assert {stat.S_IMODE((data / name).stat().st_mode) for name in ("secret_key", "countersign.sqlite3")} == {0o600}
    assert "A server is running" in installation.run("up", "--port", 0).stderr

    created = json.loads(installation.run("tenant", "create", "acme", "--owner", "lead", "--json").stdout)
    assert set(created) == {"tenant", "token"}
    assert installation.client(created["token"]).get("/api/me")["member"]["role"] == "owner"
    installation.client().log_in("lead", installation.run("user", "password", "lead").stdout.strip())
    again = installation.run("tenant", "create", "acme", "--owner", "lead", "--json")
    assert (again.returncode, again.stdout, "exists already" in again.stderr) == (1, "", True)
    assert installation.run("audit", "verify", "--tenant", "acme").returncode == 0

    installation.process.send_signal(signal.SIGTERM)
    assert installation.process.wait(30) == 0
    with closing(sqlite3.connect(data / "countersign.sqlite3")) as database, database:
        database.execute("UPDATE audit_record SET actor = 'someone' WHERE seq = 2")
    verdict = installation.run("audit", "verify", "--tenant", "acme")
    assert (verdict.returncode, verdict.stderr) == (1, "")
    assert "Record 2 was changed" in verdict.stdout
    assert installation.up().client().get("/health/ready") == {"status": "ok"}
    assert installation.client(created["token"]).get("/api/audit/verify")["first_bad_seq"] == 2


@pytest.mark.parametrize(
    ("settings", "arguments", "named"),
    [
        ({"DATABASE_URL": "postgresql:///x"}, [], "COUNTERSIGN_REDIS_URL"),
        pytest.param({"PUBLIC_URL": "example.invalid"}, [], "COUNTERSIGN_PUBLIC_URL", marks=pytest.mark.lengthy),
        ({"RUN_STEPS": "many"}, [], "COUNTERSIGN_RUN_STEPS"),
        ({"DATA_DIR": "/dev/null/data"}, [], "COUNTERSIGN_DATA_DIR"),
        pytest.param({}, ["--port", "0", "--repo", "."], "not in a git repository", marks=pytest.mark.lengthy),
        pytest.param({}, ["--port", "BUSY"], "Choose another --host or --port", marks=pytest.mark.lengthy),
    ],
)
def test_a_wrong_setting_stops_start_up_with_its_name(install, settings, arguments, named):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = install(**settings).run("up", *(busy.getsockname()[1] if a == "BUSY" else a for a in arguments))
    assert done.returncode == 1
    assert named in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.lengthy
def test_the_sample_tour_is_real_but_for_the_replies_and_says_so(install, model):
    installation = install().up("--sample")
    admin = log_in(installation)
    [tour], [repo] = admin.list("/api/models"), admin.list("/api/repos")
    assert (tour["scripted"], tour["is_default"], tour["tour"]["repo_id"]) == (True, False, repo["id"])

    session = admin.open_session(repo["id"])
    session.run(tour["tour"]["prompt"])
    results = [event["data"] for event in session.events("tool_result")]
    assert "FAIL: test_instalments_add_up" in results[0]["preview"]
    assert [result["tool"] for result in results if result["denied"]] == ["read_file"]
    assert "OK" in results[-1]["preview"].splitlines()
    assert admin.get(session.path)["scripted"]
    assert all(event["data"]["scripted"] for event in session.events("message"))
    assert all(record["detail"]["scripted"] for record in admin.audit(type="model:call"))
    assert len(session.change.hunks()) == 2
    assert admin.get(f"{session.change.path}/commit")["message"] == "Make instalments add up to the invoice's total"
    session.change.commit_all()

    again = admin.open_session(repo["id"])  # the bug is fixed now, which the script must not deny
    again.run(tour["tour"]["prompt"])
    assert "the tour stops here" in again.events("message")[-1]["data"]["text"]
    real = admin.add_model(model)
    assert admin.get(admin.open_session(repo["id"]).path)["model_id"] == real

    password = installation.password
    installation.kill()
    installation.up("--sample", port=installation.port)
    assert password not in installation.output
    assert len(admin.list("/api/repos")) == 1
    assert len(Session(admin, session.id).events("tool_result")) == len(results)


@pytest.mark.lengthy
def test_repo_connects_the_users_own_checkout_outside_any_root(install, make_origin):
    checkout = make_origin({"src/a.txt": "one\n"}, branch="trunk", checkout=True)
    admin = log_in(install(LOCAL_REPO_ROOTS="").up("--repo", checkout.path / "src"))
    [repo] = admin.list("/api/repos")
    change = admin.open_session(repo["id"]).change
    change.stage("src/a.txt", "two\n")
    assert change.commit_all()["branch"] == "trunk"
    assert ((checkout.path / "src/a.txt").read_text(), checkout.text("status", "--short")) == ("two\n", "")
    refused = admin.post("/api/repos", {"name": "again", "url": str(checkout.path)}, expect=400)
    assert refused["code"] == "path_not_allowed"


_SLOW_RULES = """
import runpy
from django.db import connection
from audit import rule_set

def load(rules=rule_set.Rules):
    assert not connection.in_atomic_block
    return rules()

rule_set.Rules = load
runpy.run_module("countersign", run_name="__main__")
"""


@pytest.mark.lengthy
def test_the_rules_for_secrets_are_not_loaded_inside_a_transaction(tmp_path):
    done = Installation(tmp_path, (sys.executable, "-c", _SLOW_RULES)).run("tenant", "create", "a", "--owner", "b")
    assert done.returncode == 0, done.stderr
