"""A wrong setting is refused by name, and no message gives away a password."""

import os
import re
import runpy
import subprocess
from pathlib import Path

import kombu
import psycopg
import pytest
import redis
from django.core.exceptions import ImproperlyConfigured

from countersign import environment
from tests.support.services import free_port
from tests.support.waiting import wait_for

CLUSTER = {"DATABASE_URL": "postgresql://me:hunter2@db/main", "REDIS_URL": "redis://cache", "SECRET_KEY": "short"}


@pytest.fixture
def load(monkeypatch, tmp_path):
    """Gives the settings as they come out under these variables. It connects to nothing."""

    def load(**given):
        variables = {f"COUNTERSIGN_{name}": value for name, value in {"DATA_DIR": str(tmp_path), **given}.items()}
        others = {name: value for name, value in os.environ.items() if not name.startswith("COUNTERSIGN_")}
        monkeypatch.setattr(os, "environ", {**others, **variables})
        return runpy.run_path(str(Path(environment.__file__).with_name("settings.py")))

    return load


WRONG = {
    "DATABASE_URL": [
        "",
        "mysql://me:hunter2@db/main",
        "postgresql://me:hunter2@db",
        "postgresql://me:hunter2@db:port/main",
        "postgresql://me:hunter2@[db/main",
        "postgresql://me:hunter2@a..b/main",
        "postgresql://me:hunter2/x@db/main",
        "postgresql://me:12/hunter2@db/main",
        "postgresql://me:12#hunter2@db/main",
        "postgresql://me:hunter2@db/main?ssl=true",
    ],
    "REDIS_URL": [
        "",
        "cache:6379",
        "unix:///run/redis.sock",
        "redis://:hunter2@",
        "redis://:hunter2@cache:70000",
        "redis://:hunter2@cache/zero",
        "redis://:hunter2;x@cache",
        "redis://:hunter2@cache?db=1",
        "redis://:hunter2@cache?ssl_cert_reqs=none",
        "rediss://:hunter2@cache?ssl_cert_reqs=maybe",
        "rediss://:hunter2@cache?ssl_ca_certs=/absent.pem",
    ],
    "PUBLIC_URL": [
        "https://",
        "https://a/b",
        "https://a?b",
        "https://me:hunter2@a",
        "https://a:b",
        "http://[",
        "http://a b",
    ],
    "EMAIL_URL": [
        "mail:25",
        "smtp://me:hunter2@",
        "smtp://me@mail",
        "smtp://me:hunter2?x@mail",
        "smtp://me:hunter2@mail?tls=1",
        "smtp://me:hunter2@mail?from=a@b%0ABcc:c@d",
    ],
    "PRIVATE_HOSTS": ["http://me:hunter2@models", "models:8000", "10.0.0.0/33", "10.0.0.300", "*.corp", "a b"],
    "LOCAL_REPO_ROOTS": ["repos", "/srv/a:/srv/b", "~nobody-at-all/repos", __file__],
    "SECRET_KEY": ["", "hunter2\udcff"],
    "DATA_DIR": ["~nobody-at-all/data"],
    "LEASE_SECONDS": ["2", "3.5", "-4", "100000", "9" * 5000],
    "DATABASE_CONNECTIONS": ["0"],
    "COMMAND_MEMORY_MB": ["2"],
    "CACHE_MB": ["10GB"],
    "RUN_STEPS": ["0"],
    "TENANT_RUNS": ["many"],
    "MEMBER_RUNS": ["0"],
    "WORKER_JOBS": ["1000000"],
    "DRAIN_SECONDS": ["8s"],
    "PROXIES": ["true", "10.0.0.1", "8080"],
    "METRICS_TOKEN": ["hunter2 x", "hunter2é"],
    "LOG_LEVEL": ["verbose"],
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_value_is_refused_by_name(load, name):
    for value in WRONG[name]:
        with pytest.raises(ImproperlyConfigured, match=f"COUNTERSIGN_{name}") as refusal:
            load(**{**CLUSTER, name: value})
        assert "hunter2" not in str(refusal.value)


def test_what_is_unusual_but_right_is_taken(load):
    settings = load(
        DATABASE_URL="postgres://me:a%2Fb@[::1]:5433/main?sslmode=verify-full",
        REDIS_URL="redis://me:a%3Bb@my_cache.internal/3",
        SECRET_KEY="short",
        PUBLIC_URL="HTTPS://Sign.Example.com:443/",
        PRIVATE_HOSTS="models.corp, 10.1.2.3/8,fd00::/8,::1",
        LOCAL_REPO_ROOTS="/mounted/later,~",
        LEASE_SECONDS="3",
        PROXIES="0",
        LOG_LEVEL="Debug",
    )
    assert settings["DATABASES"]["default"]["PASSWORD"] == "a/b"
    assert settings["CSRF_TRUSTED_ORIGINS"] == ["https://sign.example.com"]


def test_an_unknown_name_gets_the_nearest_and_the_manual_lists_exactly_the_known_names(load):
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    load(REDIS_URI="redis://:hunter2@cache")
    assert set(re.findall(r"COUNTERSIGN_([A-Z_]+)", manual)) == environment._known
    assert environment.unknown_names() == [
        "COUNTERSIGN_REDIS_URI is not a setting, and is ignored. Did you mean COUNTERSIGN_REDIS_URL?"
    ]


def test_celery_and_the_channel_layer_both_check_the_certificate_of_redis(load, tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    making = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=redis -addext"
    subprocess.run([*making.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate], check=True)
    serving = f"redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no --requirepass a/b"
    log = tmp_path / "log"
    log.touch()
    files = ["--tls-key-file", key, "--tls-cert-file", certificate, "--logfile", log]

    def clients(query):
        settings = load(**{**CLUSTER, "REDIS_URL": f"rediss://:a%2Fb@127.0.0.1:{port}/1{query}"})
        layer = settings["CHANNEL_LAYERS"]["default"]["CONFIG"]["hosts"][0]["address"]
        return kombu.Connection(settings["CELERY_BROKER_URL"]).channel, redis.Redis.from_url(layer, retry=None).ping

    with subprocess.Popen([*serving.split(), *files], cwd=tmp_path) as server:
        try:
            wait_for(lambda: "Ready to accept" in log.read_text(), "Redis")
            for connect in clients(f"?ssl_ca_certs={certificate}"):
                connect()
            for connect in clients(""):
                with pytest.raises(redis.ConnectionError, match="CERTIFICATE_VERIFY_FAILED"):
                    connect()
        finally:
            server.kill()


@pytest.mark.lengthy
def test_a_database_that_cannot_serve_stops_start_up_with_the_cause(cluster):
    with psycopg.connect(cluster.postgres.url, autocommit=True) as database:
        database.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
        database.execute("CREATE USER guest")
    for url, cause in {
        f"postgresql://me:hunter2@127.0.0.1:{free_port()}/main": "Connection refused",
        cluster.postgres.url.removesuffix("postgres") + "latin": "must be UTF8",
        cluster.postgres.url.replace("test@", "guest:hunter2@"): "may not create tables",
    }.items():
        done = cluster.node("worker", DATABASE_URL=url, LEASE_SECOND=5).run("worker")
        warning, refusal = done.stderr.splitlines()
        assert "Did you mean COUNTERSIGN_LEASE_SECONDS?" in warning
        assert (done.returncode, cause in refusal, "COUNTERSIGN_DATABASE_URL" in refusal) == (1, True, True), refusal
        assert "hunter2" not in refusal
