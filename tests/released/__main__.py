"""`python -m tests.released` writes down what this version promises, and a tenant's data as it stores it."""

import os
import shutil
import tempfile
import tomllib
from pathlib import Path

import django

from tests.changes.hosts import http_host
from tests.released.shelf import HERE, ROOT, edit, keep
from tests.support.job import FILES
from tests.support.model import ScriptedModel
from tests.support.origins import Origin
from tests.support.process import Installation


def freeze(scratch):
    os.environ.update(DJANGO_SETTINGS_MODULE="countersign.settings", COUNTERSIGN_DATA_DIR=str(scratch / "unused"))
    django.setup()
    from tests.released import data, interface  # noqa: PLC0415 - they import models

    (made := scratch / "made").mkdir()
    (made / "names.txt").write_text("".join(f"{line}\n" for line in sorted(interface.present_names())))
    keep(made / "openapi.json.gz", interface.present_schema())

    server, model = Installation(scratch / "server"), ScriptedModel()
    try:
        owner, origin = server.up().create_tenant("acme"), Origin(scratch / "repos/origin", FILES)
        with http_host(origin, "made-up-git-token") as url:  # a local path would be this machine's
            session = data.fill(owner, model, origin, url=url, token="made-up-git-token")
            answers = data.read_all(owner)
        facts = {"token": owner.token, "origin": url, "session_id": session.id, "told": model.messages}
        keep(made / "answers.json.gz", {**facts, "answers": answers})
        (made / "audit.jsonl").write_bytes(owner.send("GET", "/api/audit/export").content)
        origin.git("bundle", "create", "--quiet", made / "origin.bundle", "--all")
        server.kill()
        edit(server, "DELETE FROM sandbox_report")  # it describes this machine
        done = server.run("backup", made / "backup.gz")
        assert done.returncode == 0, done.stderr
    finally:
        server.kill()
        model.close()

    folder = HERE / tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(made, folder)
    print(f"Wrote {folder.relative_to(ROOT)}.")


with tempfile.TemporaryDirectory(prefix="countersign-") as scratch:
    freeze(Path(scratch).resolve())
