"""OpenHands's agent server, driven over REST and watched over its WebSocket.

Its agent has only the file editor, since a terminal or a browser would cost each conversation processes of its own.
"""

import re
import shutil
import subprocess
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.benchmarks.peers import installing, work
from tests.benchmarks.peers.driving import Commands, Watcher, answers, wait_until
from tests.support.services import Killable, free_port

KEY = "a-key-for-this-benchmark"
ENDED = b"its run's end"
_ENDING = re.compile(rb'"key": ?"execution_status", ?"value": ?"(finished|paused|error|stuck)"')
ENVIRONMENT = {
    "OH_SESSION_API_KEYS_0": KEY,
    "OH_MAX_CONCURRENT_RUNS": str(work.CROWD * 2),
    **dict.fromkeys(("OH_ENABLE_VSCODE", "OH_ENABLE_BROWSER", "OH_PRELOAD_TOOLS"), "false"),
    # Without these, LiteLLM would fetch its lists from GitHub.
    **dict.fromkeys(("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"), "True"),
    "DO_NOT_TRACK": "1",
    "ANONYMIZED_TELEMETRY": "false",
}


class Session:
    def __init__(self, port, conversation):
        key = {"X-Session-API-Key": KEY}
        self.commands = Commands(port, key)
        id = self.commands.post("/api/conversations", conversation)["id"]
        self.path, address = f"/api/conversations/{id}", f"ws://127.0.0.1:{port}/sockets/events/{id}"
        self.socket = connect(address, additional_headers=key, compression=None, ping_interval=None, proxy=None)
        self.socket.recv()  # its state, which says that we are subscribed
        self.watcher = Watcher(self._read, ENDED)

    def _read(self, _):
        with suppress(ConnectionClosed):
            event = self.socket.recv(decode=False)
            return ENDED if _ENDING.search(event) else event

    def prompt(self, text):
        message = {"role": "user", "content": [{"type": "text", "text": text}], "run": True}
        self.commands.post(f"{self.path}/events", message)

    def stop(self):
        self.commands.post(f"{self.path}/interrupt")  # `pause` would wait for the model

    def wait(self):
        self.watcher.wait(ENDED)

    def close(self):
        self.commands.close()
        self.socket.close()


class OpenHands(Killable):
    label, with_children = "OpenHands", True

    def __init__(self, folder, model, origin, stack):
        programs, self.folder, self.checkout, self.port = installing.openhands(), folder, origin.path, free_port()
        self.command = [programs / "agent-server", "--host", "127.0.0.1", "--port", str(self.port)]
        places = dict.fromkeys(("HOME", "TMPDIR", "TMUX_TMPDIR"), str(folder))
        self.environment = {"PATH": f"{programs}:/usr/bin:/bin", **places, **ENVIRONMENT}
        llm = {"model": "openai/scripted", "base_url": model.url, "api_key": "none", "stream": True}
        llm |= {"max_input_tokens": 10_000_000, "input_cost_per_token": 3e-6, "output_cost_per_token": 15e-6}
        # An agent that is given no condenser never compacts.
        agent = {"kind": "Agent", "llm": llm, "tools": [{"name": "file_editor"}]}
        self.conversation = {"agent": agent, "workspace": {"working_dir": str(origin.path)}, "autotitle": False}

    def start(self):
        with (log := self.folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.environment, stdout=output, stderr=output
            )
        wait_until(lambda: answers(self.port, "/ready"), self.process, log)

    def set_up(self):
        pass

    def open(self):
        return Session(self.port, self.conversation)

    def read_call(self, path):
        return "file_editor", {"command": "view", "path": str(self.checkout / path)}

    def roots(self):
        return [self.process]

    def end(self):
        self.kill()
        shutil.rmtree(self.folder / "workspace", ignore_errors=True)  # or the next start would go through it
