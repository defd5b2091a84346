"""A backup taken while work goes on restores whole, on either engine. A restore that fails changes nothing."""

import gzip
import json
import re
import sqlite3
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
import pytest

from countersign.backups import archive
from tenants.problems import Invalid
from tests.released.shelf import RELEASES
from tests.support.api import unique
from tests.support.job import FILES, do_the_main_job
from tests.support.model import Gate, call, say

# What a restore itself writes to.
TOUCHED = {
    "audit_head",
    "audit_record",
    "django_session",
    "tenants_job",
    "tenants_sealingkey",
    "tenants_secret",
    "tenants_signingkey",
}
WITH_A_WRITE_BEFORE_EACH_TABLE = """
import runpy
from concurrent.futures import ThreadPoolExecutor
from countersign.cli.database import load_django
load_django()
from countersign.backups import rows
from tenants.members import create_tenant
from tenants.scoping import new_id
read, other = rows.read, ThreadPoolExecutor(1)
rows.read = lambda model: other.submit(create_tenant, f"t{new_id()}", f"u{new_id()}").result(20) and read(model)
runpy.run_module("countersign", run_name="__main__")
"""


def succeed(installation, *arguments):
    done = installation.run(*arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def refuse(installation, *arguments):
    done = installation.run(*arguments)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stdout + done.stderr
    return done.stderr


def sqlite_of(installation):
    return closing(sqlite3.connect(installation.folder / "data/countersign.sqlite3", isolation_level=None))


def contents(path):
    """PostgreSQL orders and spaces the text of a JSON column in its own way."""

    def plain(value):
        try:
            return json.loads(value)
        except (TypeError, ValueError):
            return value

    tables = {}
    for table in archive.read(path):
        tables.setdefault(table.name, set()).update(
            json.dumps([*map(plain, row)], sort_keys=True) for row in table.rows
        )
    return tables


@contextmanager
def constant_writes(owner):
    stop, made = threading.Event(), []

    def write():
        while not stop.wait(0.02):
            made.append(owner.send("POST", "/api/tokens", {"name": unique("token")}).status_code)

    (thread := threading.Thread(target=write)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    assert set(made) == {201}


@pytest.fixture(scope="module")
def small(embedded, tmp_path_factory):
    embedded.create_tenant()
    succeed(embedded, "backup", path := tmp_path_factory.mktemp("backup") / "small.gz")
    return path


@pytest.mark.lengthy
def test_a_run_in_progress_moves_to_postgresql_and_back(install, cluster, model, make_origin, tmp_path):
    source = install().up()
    owner = source.create_tenant("acme")
    do_the_main_job(owner, model, make_origin(FILES))
    session = owner.open_session(owner.connect(make_origin({"a.txt": "one\n"})))
    person = owner.add_person("viewer", owner.list("/api/repos")[0]["id"], "read")
    gates, first, second = (Gate(), Gate()), tmp_path / "first.gz", tmp_path / "second.gz"
    model.script(
        call("edit_file", path="a.txt", old_text="one", new_text="one 二"),
        say("Lost.").held_by(gates[0]),
        say("Lost too.").held_by(gates[1]),
    )
    run_id = session.start()
    gates[0].wait_until_reached()
    session.steer("Acknowledged.")
    events = session.events()
    with constant_writes(owner):
        assert "It holds the data folder's secret key" in succeed(source, "backup", first)
    assert first.stat().st_mode & 0o777 == 0o600
    source.kill()

    said = succeed(operator := cluster.node("worker"), "restore", first)
    assert "Every audit chain is whole" in said
    assert "1 unfinished job(s)" in said
    succeed(operator, "backup", copy := tmp_path / "copy.gz")
    before, after = contents(first), contents(copy)
    assert {name for name in before if before[name] != after[name]} == TOUCHED
    assert before["audit_record"] < after["audit_record"]
    with psycopg.connect(cluster.postgres.url) as database:
        tables = {name for (name,) in database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")}
    assert before.keys() == after.keys() == tables - {"django_migrations"}

    web, worker = cluster.start("web", "worker")
    owner.http.base_url = person.http.base_url = web.url
    gates[1].wait_until_reached()
    assert "in use" in refuse(operator, "restore", first)
    with constant_writes(owner):
        assert "does not hold the secret key" in succeed(operator, "backup", second)
    worker.kill()
    web.kill()

    target = install()
    assert "COUNTERSIGN_FALLBACK_SECRET_KEY" in refuse(target, "restore", second)
    with_key = install(DATA_DIR=target.folder / "data", FALLBACK_SECRET_KEY=cluster.settings["SECRET_KEY"])
    succeed(with_key, "restore", second)
    owner.http.base_url = person.http.base_url = target.up().url
    assert session.wait(run_id)["status"] == "succeeded"
    assert session.events()[: len(events)] == events
    assert [message["content"] for message in model.messages if message["role"] == "user"] == ["Go.", "Acknowledged."]
    assert session.change.read("a.txt") == "one 二\n"
    assert len(person.list("/api/repos")) == 1  # still logged in, with the same grant
    session.change.commit_all()
    assert len(owner.audit(type="backup:restore")) == 2
    succeed(target, "audit", "verify", "--tenant", "acme")


@pytest.mark.parametrize("size", ["embedded", "cluster"])
@pytest.mark.lengthy
def test_a_backup_is_of_one_moment_and_replaces_no_data(size, request, install, tmp_path):
    source = install() if size == "embedded" else request.getfixturevalue("cluster").node("worker")
    succeed(source, "tenant", "create", "acme", "--owner", "lead")
    program, source.program = source.program, [sys.executable, "-c", WITH_A_WRITE_BEFORE_EACH_TABLE]
    succeed(source, "backup", early := tmp_path / "early.gz")
    source.program = program
    tables = contents(early)
    assert [len(tables[name]) for name in ("audit_head", "tenants_tenant", "tenants_user")] == [1, 1, 1]

    succeed(source, "backup", path := tmp_path / "late.gz")
    before = contents(path)
    assert "The database is not empty" in refuse(source, "restore", early)
    succeed(source, "backup", path)
    assert contents(path) == before


def test_a_damaged_backup_is_refused_and_that_of_the_first_release_then_restores(install, tmp_path):
    sound = RELEASES[0] / "backup.gz"
    whole, target, path = sound.read_bytes(), install(), tmp_path / "damaged.gz"
    middle, text = len(whole) // 2, gzip.decompress(whole)
    for damaged, cause in [
        (whole[:-30], "cut off or damaged"),
        (whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :], "damaged"),
        (gzip.compress(text.replace(b"owner-", b"other-")), "checksum does not match"),
        (b"", "is not a file that `countersign backup` wrote"),
    ]:
        path.write_bytes(damaged)
        with pytest.raises(Invalid, match=cause):
            archive.verify(path)
    path.write_bytes(whole[:-30])
    assert "cut off or damaged" in refuse(target, "restore", path)
    assert not (target.folder / "data/countersign.sqlite3").exists()
    succeed(target, "migrate")
    with sqlite_of(target) as database:  # as a worker that was started, and a login that failed, leave it
        database.execute("INSERT INTO sandbox_report VALUES ('id', 'host', '{}', '2026-01-01')")
        database.execute("INSERT INTO tenants_tally VALUES ('key', 1, '2026-01-01')")
    assert "Every audit chain is whole" in succeed(target, "restore", sound)


@pytest.mark.lengthy
def test_a_restore_that_fails_late_leaves_nothing_behind(small, install, cluster, tmp_path):
    succeed(source := install(), "restore", small)
    with sqlite_of(source) as database:
        database.execute("UPDATE audit_record SET type = 'forged' WHERE type = 'backup:restore'")
        succeed(source, "backup", forged := tmp_path / "forged.gz")
        database.execute("UPDATE tenants_user SET first_name = ?", ["x" * 200])
        succeed(source, "backup", too_long := tmp_path / "long.gz")

    node, folder = cluster.node("worker"), install()
    assert "refuses a row of tenants_user" in refuse(node, "restore", too_long)
    for target in (node, folder):
        assert re.search(r"The chain of tenant-\w+ is broken", refuse(target, "restore", forged))
    with psycopg.connect(cluster.postgres.url) as postgres, sqlite_of(folder) as sqlite:
        assert postgres.execute("SELECT * FROM pg_tables WHERE schemaname = 'public'").fetchall() == []
        assert sqlite.execute("SELECT * FROM sqlite_master").fetchall() == []
    assert "is broken" in succeed(node, "restore", forged, "--keep-broken-chains")


@pytest.mark.lengthy
def test_an_earlier_schema_is_upgraded_and_a_later_one_refused(small, install, cluster, tmp_path):
    succeed(source := install(), "restore", small)
    manage = install(program=[sys.executable, Path(__file__).parents[2] / "manage.py"], DATA_DIR=source.folder / "data")
    succeed(manage, "migrate", "agents", "zero")
    succeed(source, "backup", earlier := tmp_path / "earlier.gz")
    succeed(node := cluster.node("worker"), "restore", earlier)
    succeed(node, "backup", upgraded := tmp_path / "upgraded.gz")
    assert contents(earlier).keys() < contents(upgraded).keys() == contents(small).keys()

    header = archive.verify(small)
    header.migrations.append(("agents", "9999_later"))
    with (later := tmp_path / "later.gz").open("wb") as file:
        archive.write(file, header, archive.read(small))
    assert "agents.9999_later, which this release does not know" in refuse(install(), "restore", later)


@pytest.mark.lengthy
def test_a_backup_without_its_key_restores_only_when_told_that_the_key_is_lost(embedded, install, model, tmp_path):
    embedded.create_tenant().add_model(model)
    succeed(embedded, "backup", "--without-key", path := tmp_path / "keyless.gz")
    assert (embedded.folder / "data/secret_key").read_bytes().strip() not in gzip.decompress(path.read_bytes())
    target = install()
    assert "--forget-lost-key" in refuse(target, "restore", path)
    assert "must be entered again" in succeed(target, "restore", path, "--forget-lost-key")


@pytest.mark.lengthy
def test_a_backup_overwrites_no_other_file_and_invents_no_database(embedded, install, small, tmp_path):
    key = embedded.folder / "data/secret_key"
    kept = key.read_bytes()
    assert "is not a backup" in refuse(embedded, "backup", key)
    assert key.read_bytes() == kept
    assert "No such file or directory" in refuse(embedded, "backup", tmp_path / "absent/backup.gz")
    assert "A server is running" in refuse(embedded, "restore", small)
    empty = install()
    assert "no database to back up" in refuse(empty, "backup", tmp_path / "nothing.gz")
    assert not (empty.folder / "data").exists()
