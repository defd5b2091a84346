"""Runs the shell steps of the examples in deploy/ci/, as their runners would."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import yaml

EXAMPLES = Path(__file__).parents[2] / "deploy" / "ci"


def job_of(host, name):
    example = yaml.safe_load((EXAMPLES / host / f"{name}.yml").read_text())
    [job] = example.get("jobs", example).values()
    return job


def wheel_of_this_checkout(folder):
    """For the step that installs. Its one script starts the checkout's command, so nothing is built or downloaded."""
    path, info = folder / "countersign_platform-0-py3-none-any.whl", "countersign_platform-0.dist-info"
    script = zipfile.ZipInfo("countersign_platform-0.data/scripts/countersign")
    script.external_attr = 0o100755 << 16
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(script, f'#!/bin/sh\nexec "{sys.executable}" -P -m countersign "$@"\n')
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: countersign-platform\nVersion: 0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return path


class Runner:
    """`variables` are the project's. Without COUNTERSIGN_PACKAGE among them, the installing is left out."""

    def __init__(self, folder, variables):
        self.folder, self.variables, self.log = folder, variables, ""
        self.workspace, self.temporary, self.bin = (folder / name for name in ("workspace", "temporary", "bin"))
        for each in (self.workspace, self.temporary, self.bin):
            each.mkdir(parents=True)
        self.installs = "COUNTERSIGN_PACKAGE" in variables
        (self.bin / "python3").symlink_to(Path(sys.executable).resolve())
        if not self.installs:
            (self.bin / "countersign").symlink_to(Path(sys.executable).with_name("countersign"))
        path = f"{self.bin}:{os.defpath}"
        self.environment = {"PATH": path, "HOME": str(folder), "CI": "true", "TMPDIR": str(self.temporary)}
        self.environment |= {"PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}

    def shell(self, script, variables=None):
        done = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=self.workspace,
            env=self.environment | (variables or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log += done.stdout
        return done.returncode

    def clone(self, origin, commit):
        variables = {"ORIGIN": str(origin.path), "COMMIT": commit}
        assert self.shell('git clone -q --no-local "$ORIGIN" . && git checkout -q "$COMMIT"', variables) == 0, self.log

    def github(self, name, event):
        """`event` has the values of the expressions. Returns the first exit code that is not 0."""
        values = {
            **event,
            **{f"{kind}.{key}": it for key, it in self.variables.items() for kind in ("vars", "secrets")},
        }
        (paths := self.folder / "path").touch()
        (summary := self.folder / "summary").touch()
        files = {"RUNNER_TEMP": self.temporary, "GITHUB_PATH": paths, "GITHUB_STEP_SUMMARY": summary}
        self.environment |= {"GITHUB_REPOSITORY": "acme/shop", **{key: str(path) for key, path in files.items()}}
        code = 0
        for step in job_of("github", name)["steps"]:
            if "run" in step and (not code or "if" in step) and (self.installs or "Install" not in step["name"]):
                own = {key: values[re.fullmatch(r"\$\{\{ (.*) }}", it)[1]] for key, it in step.get("env", {}).items()}
                own["PATH"] = ":".join([*paths.read_text().split(), self.environment["PATH"]])
                code = self.shell(step["run"], own) or code
        self.summary = summary.read_text()
        return code

    def gitlab(self, name, predefined):
        job = job_of("gitlab", name)
        before = job["before_script"] if self.installs else job["before_script"][:1]
        return self.shell("\n".join(["set -o pipefail", *before, *job["script"]]), self.variables | predefined)
