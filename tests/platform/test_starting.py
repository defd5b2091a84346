"""A start is mostly imports, so what it leaves out is pinned here."""

import signal
import sys

import psycopg
import pytest
import redis
from django.db import transaction
from django.db.migrations.recorder import MigrationRecorder

from countersign import storage
from countersign.monitoring.faults import summarise
from tests.support.waiting import wait_for

TELLING = """
import pathlib, signal, sys
from countersign.cli import app
signal.signal(signal.SIGUSR1, lambda *_: pathlib.Path("modules").write_text(" ".join(list(sys.modules))))
app()
"""
ONLY_FOR_A_CLUSTER = {"channels_redis", "psycopg", "redis"}
AT_FIRST_USE = {
    *("PIL", "aiohttp", "anthropic", "genai_prices", "huggingface_hub", "jsonschema", "jwt", "lark_oapi"),
    *("markdown_it", "mcp", "numpy", "onnxruntime", "openai", "prompt_toolkit", "pygments", "pypdf", "requests"),
    *("slack_sdk", "tokenizers", "tree_sitter", "urllib3", "w3lib"),
}


def test_a_server_is_ready_with_its_views_and_tools_and_without_the_slow_libraries(install):
    server = install(program=[sys.executable, "-c", TELLING]).up()
    server.client().get("/health/ready")
    server.signal(signal.SIGUSR1)
    told = server.folder / "modules"
    loaded = set(wait_for(lambda: told.exists() and told.read_text()).split())
    assert {"agents.api.urls", "agents.tasks", "agents.tools.catalog"} <= loaded
    assert loaded & (ONLY_FOR_A_CLUSTER | AT_FIRST_USE) == set()


@pytest.mark.parametrize("app", ["agents", "auth"])
def test_migrations_are_loaded_only_if_one_is_not_recorded(server, monkeypatch, app):
    looks = []
    monkeypatch.setattr(storage, "pending_migrations", lambda: looks.append(app))
    storage.migrate()
    assert not looks
    with transaction.atomic():
        MigrationRecorder.Migration.objects.filter(app=app).latest("name").delete()
        storage.migrate()
        transaction.set_rollback(True)
    assert looks


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (psycopg.errors.ConnectionTimeout("No answer"), "ConnectionTimeout: No answer"),
        (psycopg.errors.DeadlockDetected("Deadlock"), "DeadlockDetected: Deadlock"),
        (psycopg.errors.UniqueViolation("A row"), "UniqueViolation: SQLSTATE 23505"),
        (psycopg.DataError("A row"), "DataError"),
        (redis.BusyLoadingError("Loading"), "BusyLoadingError: Loading"),
        (redis.TimeoutError("No answer"), "TimeoutError: No answer"),
        (redis.ResponseError("A value"), "ResponseError"),
    ],
)
def test_the_log_knows_the_faults_of_libraries_that_it_does_not_load(error, said):
    assert summarise(error) == said
