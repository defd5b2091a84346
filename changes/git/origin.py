"""Talks to where a repository really lives, with that repository's credential and no other."""

import base64
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from changes.git.address import Address, parse_address
from changes.git.command import Result, run_git
from tenants import egress
from tenants.models import Repository
from tenants.outages import release_connection
from tenants.problems import Problem, Unreachable
from tenants.vault import reveal

_CAUSES = (
    ("ssh: (command )?not found", "ssh_missing", "This server has no ssh program. Its operator installs OpenSSH."),
    (
        "mismatched algorithms",
        "repository_unsupported",
        "The repository names its objects by SHA-256. Only SHA-1 repositories can be connected.",
    ),
    (
        "HOST IDENTIFICATION HAS CHANGED|Host key verification failed",
        "host_key_changed",
        "The host's SSH key is not the one seen before. If that is expected, enter the SSH key again.",
    ),
    (
        "Authentication failed|could not read (Username|Password)|Permission denied \\(|error: 40[13]",
        "repository_auth_failed",
        "The host refused access, as it does once a token has expired. "
        "Give the repository, or its git host, a token or SSH key that may read and write it.",
    ),
    (
        "not found|does not appear to be a git repository|not valid: is this a git|not exported",
        "repository_not_found",
        "No git repository was found there. Check the URL or path, and the credential if it is private.",
    ),
    ("error: 30[1278]", "repository_moved", "The URL redirects, which is not followed. Use the final URL."),
    (
        "dubious ownership",
        "repository_not_owned",
        "The folder belongs to another user. Run the server as that user.",
    ),
    (
        "certificate",
        "repository_untrusted",
        "The host's TLS certificate is not trusted. The operator names its authority in GIT_SSL_CAINFO.",
    ),
)


def check_reach(address: Address) -> None:
    if address.is_local:
        egress.check_local_path(address.path)
    else:
        egress.check_host(address.host)


def explain(result: Result) -> Problem:
    lines = [line.removeprefix("fatal: ") for line in result.errors.splitlines() if line.strip("@ ")]
    said = f" Git said: {lines[0][:300]}" if lines else ""
    for pattern, code, advice in _CAUSES:
        if re.search(pattern, result.errors):
            return Unreachable(code, advice + said)
    advice = "The repository could not be reached. Check the URL, and that its host is up."
    return Unreachable("repository_unreachable", advice + said)


class Origin:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.address = parse_address(repository.url)

    def run(
        self, before: Sequence[str], after: Sequence[str], *, folder: Path, timeout: float, lock: IO[str] | None = None
    ) -> Result:
        """Runs `git BEFORE -- URL AFTER`. Credentials go by environment or file, never as arguments."""
        with TemporaryDirectory(prefix="countersign-git-") as name:
            scratch = Path(name)
            url, environment = self._connection(scratch)
            environment["GIT_ALLOW_PROTOCOL"] = self.address.scheme
            arguments = [*before, "--", url, *after]
            release_connection()
            result = run_git(arguments, folder=folder, environment=environment, timeout=timeout, lock=lock)
            if self.address.scheme == "ssh" and result.status == 0 and not self._repository.known_hosts:
                seen = self._repository.known_hosts = (scratch / "known_hosts").read_text()
                Repository.objects.filter(pk=self._repository.pk, known_hosts="").update(known_hosts=seen)
            return result

    def _connection(self, scratch: Path) -> tuple[str, dict[str, str]]:
        address = self.address
        if address.is_local:
            if not self._repository.by_operator:
                egress.check_local_path(address.path)
            # Git would go on to try PATH.git, which nobody checked. Path.is_dir raises on an overlong name.
            if not os.path.isdir(address.path):  # noqa: PTH112
                raise Unreachable("repository_not_found", f"There is no folder {address.path}. Check the path.")
            return address.path, {}
        # Git is told which addresses to dial, so that it does not look the name up a second time.
        allowed = egress.resolve(address.host)
        if address.scheme == "ssh":
            return self._repository.url, {"GIT_SSH_COMMAND": self._ssh(scratch, allowed[0])}
        if address.scheme == "git":
            return f"git://{_bracket(allowed[0])}:{address.port}{address.path}", {}
        url = f"{address.scheme}://{_bracket(address.host)}:{address.port}{address.path}"
        return url, self._http(allowed)

    def _http(self, allowed: Sequence[str]) -> dict[str, str]:
        address = self.address
        config = {"http.followRedirects": "false", "http.lowSpeedLimit": "1", "http.lowSpeedTime": "120"}
        if address.host not in allowed:
            config["http.curloptResolve"] = f"{address.host}:{address.port}:{','.join(map(_bracket, allowed))}"
        if token := reveal(self._repository.secret):
            pair = token if ":" in token else f"{address.user or 'x-access-token'}:{token}"
            config["http.extraHeader"] = f"Authorization: Basic {base64.b64encode(pair.encode()).decode()}"
        environment = {"GIT_CONFIG_COUNT": str(len(config))}
        for index, (key, value) in enumerate(config.items()):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return environment

    def _ssh(self, scratch: Path, dial: str) -> str:
        key, known_hosts = scratch / "key", scratch / "known_hosts"
        key.touch(0o600)
        key.write_text(reveal(self._repository.secret).replace("\r\n", "\n").strip() + "\n")
        known_hosts.write_text(self._repository.known_hosts)
        options = {
            "HostName": dial,
            "HostKeyAlias": self.address.host,
            "IdentityFile": key if self._repository.secret else "none",
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "BatchMode": "yes",
            "ConnectTimeout": 15,
            "ServerAliveInterval": 30,
            "LogLevel": "ERROR",
            "StrictHostKeyChecking": "accept-new",
            "UserKnownHostsFile": known_hosts,
            "GlobalKnownHostsFile": "none",
        }
        return shlex.join(["ssh", "-F", "none", *(f"-o{name}={value}" for name, value in options.items())])


def _bracket(host: str) -> str:
    return f"[{host}]" if ":" in host else host
