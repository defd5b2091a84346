"""`make bench`: how soon `countersign run` sends its request.

Each time runs from the start of the process until a relay in front of a real server has read the request. The first
request looks the repository up, the second opens the session and the third holds the prompt.
"""

import os
import ssl
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import trustme

from tests.benchmarks.turns import report
from tests.client.commands import environment_for
from tests.client.relay import Relay
from tests.support.model import ScriptedModel
from tests.support.origins import Origin
from tests.support.process import Installation

ROUNDS = 15
RUN = (Path(sys.executable).with_name("countersign"), "run", "Go.", "--repo", "bench", "--json")


def timed(command, environment):
    """When it started, and when it ended."""
    began = time.perf_counter()
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return began, time.perf_counter()


def measure(label, relay, environment):
    firsts, prompts = [], []
    for _ in range(ROUNDS + 1):  # the first is left out: it compiles the bytecode, and warms the server
        relay.requests.clear()
        began, _ = timed(RUN, environment)
        firsts.append((relay.requests[0].at - began) * 1000)
        prompts.append((relay.seen("/run ")[0].at - began) * 1000)
    report(f"Start to the first request, {label}", firsts[1:], "ms")
    report(f"Start to the prompt's request, {label}", prompts[1:], "ms")


def main():
    print(f"{os.cpu_count()} cores. Medians of {ROUNDS} runs.")
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), ScriptedModel()
        spans = [timed([sys.executable, "-c", ""], environment_for(folder)) for _ in range(ROUNDS)]
        report("The bare interpreter, start to exit", [(ended - began) * 1000 for began, ended in spans], "ms")
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        # With the system's authorities too, since reading those is most of what HTTPS costs.
        system = ssl.get_default_verify_paths().cafile
        (bundle := folder / "ca.pem").write_bytes(
            (Path(system).read_bytes() if system else b"") + authority.cert_pem.bytes()
        )
        installation = Installation(folder / "server", LOCAL_REPO_ROOTS=folder / "repos")
        try:
            owner = installation.up().create_tenant()
            owner.add_model(model)
            owner.connect(Origin(folder / "repos" / "bench", {"a.txt": "one\n"}), name="bench")
            for label, context in (("HTTP", None), ("HTTPS", tls)):
                with Relay(installation.url, context) as relay:
                    measure(label, relay, environment_for(folder, relay.url, owner.token, SSL_CERT_FILE=str(bundle)))
        finally:
            installation.kill()


if __name__ == "__main__":
    main()
