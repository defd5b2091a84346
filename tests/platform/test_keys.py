"""The secret key can be changed, and a process with the wrong one does not start."""

import ast
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps

from tenants import sealing
from tests.support.process import Installation

OLD, NEW = "the old key, with a comma", "the new key"
KILLED_AFTER_ONE_TENANT = """
import os, runpy
from countersign.cli.database import load_django
load_django()
from django.db import transaction
from tenants import sealing
record = sealing.record
die = lambda: os.kill(os.getpid(), 9)
sealing.record = lambda *args, **kwargs: (record(*args, **kwargs), transaction.on_commit(die))
runpy.run_module("countersign", run_name="__main__")
"""
WITH_MORE_SEALED_COLUMNS = """
from countersign.cli.database import database
with database():
    from django.conf import settings
    from django.db import connection, models
    from tenants import members, sealing, vault
    from tenants.models import SealedField
    from tenants.scoping import TenantRow, tenant_scope

    class Hook(TenantRow):
        password, unset = SealedField(), SealedField(null=True)
        __module__ = "tenants.models"

    class Signer(models.Model):
        private = SealedField()
        __module__ = "tenants.models"

    with connection.schema_editor() as editor:
        editor.create_model(Hook)
        editor.create_model(Signer)
    with tenant_scope(members.create_tenant("acme", "lead").tenant_id):
        Hook.objects.create(password=vault.seal("one"))
        Signer.objects.create(private=vault.seal("two"))
        settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "another", [settings.SECRET_KEY]
        done = sealing.reseal()
        settings.SECRET_KEY_FALLBACKS = []
        print(vault.unseal(Hook.objects.get().password), vault.unseal(Signer.objects.get().private), done)
"""


def test_rotation_finds_a_new_sealed_column_by_its_type(install):
    done = install(program=[sys.executable, "-c", WITH_MORE_SEALED_COLUMNS]).run()
    assert done.stdout == "one two Resealed(credentials=3, unreadable=0)\n", done.stderr  # with the audit key


def test_whatever_is_encrypted_goes_straight_into_a_column_that_rotation_finds():
    root, found = Path(__file__).parents[2], sealing.sealed_columns()
    names = {column for _, column in found}
    alike = [(model, field.name) for model in apps.get_models() for field in model._meta.local_fields]
    assert [each for each in alike if each[1] in names or re.search("sealed|encrypted", each[1])] == found

    folders = ("platform", "agents", "sandbox", "changes", "tenants", "audit")
    for path in (path for folder in folders for path in (root / folder).rglob("*.py")):
        source = path.read_text()
        if re.search(r"cryptography\.(fernet|hazmat\.primitives\.ciphers)", source):
            decrypts_deliveries = path.parent.name == "feishu" and "encryptor" not in source
            assert decrypts_deliveries or path == root / "tenants/vault.py", (
                f"{path} encrypts by itself. Use vault.seal."
            )
        for parent in ast.walk(ast.parse(source)):
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.Call) and ast.unparse(node.func) in ("seal", "vault.seal"):
                    target = re.match(r"(?:[\w.]+\.)?(\w+) ?=", ast.unparse(parent))
                    assert (target and target[1]) in names, f"{path}:{node.lineno} must assign to a SealedField."


@pytest.mark.lengthy
def test_a_cluster_changes_its_key_while_it_serves(cluster, model, make_origin):
    cluster.settings |= {"SECRET_KEY": OLD, "FALLBACK_SECRET_KEY": NEW}
    [before] = cluster.start("web")
    created = before.run("tenant", "create", "acme", "--owner", "lead").stdout
    browser = before.client()
    browser.log_in("lead", re.search(r"Password: +(\S+)", created)[1])
    cookie = browser.http.cookies["sessionid"]
    first = browser.add_model(model)

    cluster.settings |= {"SECRET_KEY": NEW, "FALLBACK_SECRET_KEY": OLD}
    [during] = cluster.start("worker")
    session = browser.open_session(browser.connect(make_origin({"a.txt": "one\n"})))
    session.run()
    only_new = {"FALLBACK_SECRET_KEY": ""}
    refused = cluster.node("worker", **only_new).run("worker")
    assert (refused.returncode, "COUNTERSIGN_FALLBACK_SECRET_KEY" in refused.stderr) == (1, True)

    assert "Encrypted 2 credential(s)" in during.run("key", "rotate").stdout
    [record] = browser.audit(type="secret_key:rotate")
    assert (record["actor"], record["detail"]["resealed"]) == ("operator", 2)  # the model's key, and the audit key
    assert record["detail"]["from"][0] in refused.stderr

    during.kill()
    after, _ = cluster.start("web", "worker", **only_new)
    browser.http.base_url = after.url
    assert browser.get(session.path)["model_id"] == first
    session.run()
    assert browser.http.cookies["sessionid"] == cookie

    browser.http.base_url = before.url  # left running by mistake, it seals with the old key, which is needed again
    browser.add_model(model)
    assert "sealed with a secret key that this process lacks" in after.run("migrate").stderr


@pytest.mark.lengthy
def test_embedded_mode_finishes_a_rotation_that_was_killed_and_can_give_up_a_lost_key(install, model, make_origin):
    installation = install().up()
    data, origin = installation.folder / "data", make_origin({"a.txt": "one\n"})
    owners = [installation.create_tenant() for _ in range(2)]
    sessions = [owner.add_model(model) and owner.open_session(owner.connect(origin)) for owner in owners]
    old = (data / "secret_key").read_text()
    assert "A server is running" in installation.run("key", "rotate").stderr
    installation.kill()

    killed = Installation(installation.folder, program=[sys.executable, "-c", KILLED_AFTER_ONE_TENANT])
    assert killed.run("key", "rotate").returncode == -9
    new, kept = (data / "secret_key").read_text().split()
    assert kept == old.strip()
    assert "Encrypted 2 credential(s)" in installation.run("key", "rotate").stdout
    assert (data / "secret_key").read_text().split() == [new]
    installation.up(port=installation.port)
    for session in sessions:
        session.run()
        assert sum(record["detail"]["resealed"] for record in session.client.audit(type="secret_key:rotate")) == 2
    installation.kill()

    (data / "secret_key").unlink()
    assert "countersign key forget" in installation.run("up", "--port", 0).stderr
    assert "must be entered again" in installation.run("key", "forget").stdout
    assert "4 cannot be read" in installation.run("doctor").stdout
    with closing(sqlite3.connect(data / "countersign.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM audit_record WHERE type = 'secret_key:forget'").fetchone() == (2,)
