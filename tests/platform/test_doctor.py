import json

import psycopg
import pytest
from django.conf import settings

from countersign.doctor import machine


@pytest.fixture(autouse=True)
def repo_root():
    settings.LOCAL_REPO_ROOTS[0].mkdir(exist_ok=True)


def examine(installation):
    done = installation.run("doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0 if report["ok"] else 1, "")
    troubles = [check for check in report["checks"] if check["status"] in ("warning", "failed")]
    assert all(check["mend"] for check in troubles)
    # These tests need no build of the workbench, and may run as root where there is no cgroup.
    troubles = [check for check in troubles if check["name"] != "workbench" and "fork bomb" not in check["detail"]]
    return {check["name"]: f"{check['status']}: {check['detail']} {check['mend']}" for check in troubles}


@pytest.mark.lengthy
def test_a_sound_installation_passes(embedded):
    done = embedded.run("doctor")
    assert done.returncode == 0
    assert "bubblewrap ran a command" in done.stdout
    assert done.stdout.count("Exact: time, output. By cgroup: ") == 2  # from here, and by the worker
    assert examine(embedded) == {}


def test_it_creates_nothing_and_names_what_the_machine_lacks(install, tmp_path):
    installation = install()
    (git := tmp_path / "git").write_text("#!/bin/sh\necho git version 2.9.5\n")
    git.chmod(0o755)
    installation.environment["PATH"] = str(tmp_path)
    found = examine(installation)
    assert found["git"].startswith("failed: git version 2.9.5 is too old")
    assert found["database"].startswith("warning")
    assert "apt-get install bubblewrap" in found["sandbox"]
    data = installation.folder / "data"
    assert not data.exists()

    data.mkdir(0o700)
    (data / "countersign.sqlite3").write_text("not a database, for all its name")
    assert "file is not a database" in examine(installation)["database"]
    assert [file.name for file in data.iterdir()] == ["countersign.sqlite3"]
    assert "COUNTERSIGN_LEASE_SECONDS" in examine(install(LEASE_SECONDS=1))["settings"]


@pytest.mark.lengthy
def test_a_cluster_from_before_its_migrations_to_the_loss_of_its_servers(cluster):
    node = cluster.node("worker")
    assert list(examine(node)) == ["migrations"]
    with psycopg.connect(cluster.postgres.url, autocommit=True) as database:
        assert database.execute("SELECT * FROM pg_tables WHERE schemaname = 'public'").fetchall() == []
        node.run("tenant", "create", "acme", "--owner", "lead", "--json")
        database.execute(
            "INSERT INTO tenants_job (tenant_id, kind, subject_id, turn, fence, losses, all_losses) "
            "SELECT id, 'run', 'waiting', 1, 0, 0, 0 FROM tenants_tenant"
        )
    cluster.redis.client.config_set("maxmemory", 1)
    found = examine(cluster.node("worker", SECRET_KEY="another"))
    assert found.keys() == {"redis", "secret key", "credentials", "jobs"}
    assert "maxmemory" in found["redis"]
    assert found["secret key"].startswith("warning: COUNTERSIGN_SECRET_KEY is shorter")
    assert found["credentials"].startswith("failed: The database is sealed with a secret key that this process lacks")
    assert found["jobs"] == "failed: 1 wait, and no worker takes them. Run: countersign worker"

    cluster.redis.kill()
    cluster.postgres.remove()
    found = examine(node)
    assert found.keys() == {"database", "redis"}
    assert "COUNTERSIGN_DATABASE_URL" in found["database"]


def test_a_root_that_names_the_tenant_needs_only_the_folder_above(settings, tmp_path):
    settings.LOCAL_REPO_ROOTS = [tmp_path / "{tenant}/code", tmp_path / "absent/of-{tenant}"]
    assert f"names {tmp_path}/absent, which" in machine.variables().detail
