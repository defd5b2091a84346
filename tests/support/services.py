"""A PostgreSQL and a Redis of the test's own, which it can kill, freeze and start again."""

import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil
import redis

from tests.support.waiting import wait_for


def free_port():
    """Below the range that the kernel hands out, so that no client takes it while its server is down."""
    while True:
        port = random.SystemRandom().randrange(10_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Killable:
    """A process that the test started. Signals go to it alone, unless it works through children."""

    process = None
    with_children = False

    def signal(self, number):
        if self.process and self.process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(self.process.pid)
                parent.suspend() if self.with_children else None  # or it could start another child meanwhile
                family = parent.children(recursive=True) if self.with_children else []
                for each in (*family, parent):
                    with suppress(psutil.NoSuchProcess):
                        each.send_signal(number)
                return family
        return []

    def kill(self):
        family = self.signal(signal.SIGKILL)
        if self.process:
            self.process.wait()
        wait_for(lambda: not any(map(_lives, family)), "its children to die")

    def freeze(self):
        self.signal(signal.SIGSTOP)

    def thaw(self):
        self.signal(signal.SIGCONT)


def _lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


class Postgres(Killable):
    with_children = True

    def __init__(self, durable, port=None):
        """With a port it also listens on TCP, where it asks for passwords."""
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
        self.folder = Path(tempfile.gettempdir()) / f"countersign-pg-{os.urandom(6).hex()}"
        self.url = f"postgresql://test@{quote(str(self.folder), safe='')}{f':{port}' if port else ''}/postgres"
        self._settings = [] if durable else ["-c", "fsync=off"]
        self._settings += ["-h", "127.0.0.1", "-p", str(port)] if port else ["-h", ""]
        self.port = port or 5432

    def start(self):
        # PostgreSQL refuses to run as root.
        options = {"cwd": self.folder, **({"user": "nobody"} if os.geteuid() == 0 else {})}
        if not (self.folder / "pg").exists():
            self.folder.mkdir(exist_ok=True)
            shutil.chown(self.folder, options.get("user", os.geteuid()))
            initdb = [self.programs / "initdb", "--no-sync", "-A", "trust", "-U", "test", "-E", "UTF8", "--no-locale"]
            subprocess.run([*initdb, "--auth-host=scram-sha-256", "pg"], check=True, capture_output=True, **options)
        for lock in (self.folder / "pg/postmaster.pid", *self.folder.glob(".s.PGSQL.*")):
            lock.unlink(missing_ok=True)
        command = [self.programs / "postgres", "-D", "pg", "-k", self.folder, *self._settings]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        asking = [self.programs / "pg_isready", "-q", "-h", self.folder, f"-p{self.port}", "-Utest", "-dpostgres"]
        wait_for(lambda: subprocess.run(asking).returncode == 0, "PostgreSQL", 90)

    def remove(self):
        if self.process and self.process.poll() is None:
            self.thaw()
            self.process.send_signal(signal.SIGQUIT)  # unlike a kill, this frees its shared memory
            self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis(Killable):
    """It keeps nothing on disk, so a kill loses all of its data."""

    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url, retry=None)

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._answers, "Redis")

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


class Services:
    """Its settings are known before it is entered, which starts both servers."""

    def __init__(self, durable=False, port=None):
        self.postgres, self.redis = Postgres(durable, port), Redis()
        self.settings = {
            "DATABASE_URL": self.postgres.url,
            "REDIS_URL": self.redis.url,
            "SECRET_KEY": "a key that is only for tests, and long enough",
        }

    def __enter__(self):
        self.postgres.start()
        self.redis.start()
        return self

    def __exit__(self, *_):
        self.postgres.remove()
        self.redis.kill()
