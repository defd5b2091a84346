"""Installs each peer with its runtime in a folder of its own, which is kept between runs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PEERS = Path(__file__).parents[3] / ".peers"
PI = "1.10.0"
OPENHANDS = "1.58.2"


def _run(*command, **options):
    if subprocess.run([*map(str, command)], **options).returncode:
        sys.exit(f"Installing failed at: {' '.join(map(str, command))}\nMend the cause above, and run this again.")


def _install(name, runtime, add_packages):
    folder = PEERS / name
    if not (folder / "installed").exists():
        if not (micromamba := shutil.which("micromamba")):
            sys.exit(
                f"{name} needs {runtime}, which micromamba fetches from conda-forge. Put micromamba on PATH "
                "(https://mamba.readthedocs.io), or measure without the peers: --contenders embedded cluster"
            )
        print(f"Installing {name} in {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        _run(micromamba, "create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge", runtime)
        add_packages(folder)
        (folder / "installed").touch()
    return folder / "bin"


def pi():
    """The folder that holds `node` and `pi`."""

    def add_packages(folder):
        environment = {**os.environ, "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        options = "--global", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"
        _run(folder / "bin/npm", "install", *options, f"@earendil-works/pi-coding-agent@{PI}", env=environment)

    return _install(f"pi-{PI}", "nodejs=22", add_packages)


def openhands():
    """The folder that holds `agent-server`."""

    def add_packages(folder):
        packages = [f"openhands-{part}=={OPENHANDS}" for part in ("agent-server", "sdk", "tools")]
        options = "--quiet", "--compile-bytecode", "--python", folder / "bin/python"
        _run(sys.executable, "-m", "uv", "pip", "install", *options, *packages)

    return _install(f"openhands-{OPENHANDS}", "python=3.12", add_packages)
