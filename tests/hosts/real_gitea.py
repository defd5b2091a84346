"""A real Gitea on loopback, with its data in a folder of the test's own."""

import base64
import os
import subprocess
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import httpx2

from tests.support.api import PASSWORD, Client
from tests.support.services import free_port
from tests.support.waiting import wait_for

_SETTINGS = """\
RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 2
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class RealGitea:
    def __init__(self, program, folder):
        self.port, self.folder = free_port(), folder
        self.url = f"http://127.0.0.1:{self.port}"
        (folder / "app.ini").write_text(_SETTINGS.format(folder=folder, port=self.port))
        self.command = [program, "--config", str(folder / "app.ini")]
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "GITEA_WORK_DIR": str(folder)}

    def run(self, *arguments):
        done = subprocess.run([*self.command, *arguments], env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def is_up(self):
        with suppress(httpx2.TransportError):
            return Client(self.url).send("GET", "/api/v1/version").is_success

    def as_user(self, name):
        """By password, which alone may make and delete tokens."""
        client = Client(f"{self.url}/api/v1")
        client.http.headers["Authorization"] = f"Basic {base64.b64encode(f'{name}:{PASSWORD}'.encode()).decode()}"
        return client

    def add_user(self, name):
        body = {"username": name, "email": f"{name}@example.invalid", "password": PASSWORD}
        self.as_user("keeper").post("/admin/users", {**body, "must_change_password": False})
        return self.as_user(name)

    def token_of(self, name, title):
        body = {"name": title, "scopes": ["write:repository", "write:issue", "read:user"]}
        return self.as_user(name).post(f"/users/{name}/tokens", body)["sha1"]


class Runner:
    """Plays a runner of Gitea Actions, over the runners' own protocol."""

    def __init__(self, url, registration_token):
        self.client = Client(f"{url}/api/actions/runner.v1.RunnerService")
        runner = self.client.post("/Register", {"name": "test", "token": registration_token, "labels": ["here"]})[
            "runner"
        ]
        self.client.http.headers.update({"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]})

    def fail_a_job(self, lines):
        id = wait_for(lambda: self.client.post("/FetchTask", {}).get("task"), "a job")["id"]
        now = datetime.now(UTC).isoformat()
        rows = [{"time": now, "content": line} for line in lines]
        self.client.post("/UpdateLog", {"taskId": id, "index": 0, "rows": rows, "noMore": True})
        self.client.post("/UpdateTask", {"state": {"id": id, "result": "RESULT_FAILURE", "stoppedAt": now}})


@contextmanager
def running_gitea(program, folder):
    gitea = RealGitea(program, folder)
    gitea.run("migrate")
    keeper = ("--username", "keeper", "--password", PASSWORD, "--email", "keeper@example.invalid")
    gitea.run("admin", "user", "create", "--admin", "--must-change-password=false", *keeper)
    with (folder / "output").open("w") as log:
        process = subprocess.Popen([*gitea.command, "web"], env=gitea.environment, stdout=log, stderr=log)
        try:
            wait_for(gitea.is_up, "Gitea to start")
            yield gitea
        finally:
            process.kill()
            process.wait()
