"""Pi in RPC mode, where a process holds one session. It writes its session file, as it does by default."""

import json
import subprocess

from tests.benchmarks.peers import installing
from tests.benchmarks.peers.driving import Watcher

READY, ENDED = b'"command":"get_state"', b'"type":"agent_settled"'
SETTINGS = {"compaction": {"enabled": False}, "cacheWarming": "off", "enableAnalytics": False}


class Session:
    def __init__(self, pi):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self.process = subprocess.Popen(pi.command, cwd=pi.checkout, env=pi.environment, **pipes)
        pi.sessions.append(self)
        self.watcher = Watcher(self.process.stdout.read, READY, ENDED)
        self._send(type="get_state")
        self.watcher.wait(READY)

    def _send(self, **command):
        self.process.stdin.write(json.dumps(command).encode() + b"\n")

    def prompt(self, text):
        self._send(type="prompt", message=text)

    def stop(self):
        self._send(type="abort")

    def wait(self):
        self.watcher.wait(ENDED)

    def close(self):
        self.process.stdin.close()
        self.process.wait()


class Pi:
    label = "Pi"

    def __init__(self, folder, model, origin, stack):
        programs, self.checkout, self.sessions = installing.pi(), origin.path, []
        models = [{"id": "scripted", "contextWindow": 10_000_000}]
        provider = {"baseUrl": model.url, "api": "openai-completions", "apiKey": "none", "models": models}
        (folder / "models.json").write_text(json.dumps({"providers": {"bench": provider}}))
        (folder / "settings.json").write_text(json.dumps(SETTINGS))
        self.command = [programs / "pi", "--mode", "rpc", "--offline", "--model", "bench/scripted"]
        places = dict.fromkeys(("HOME", "TMPDIR", "PI_CODING_AGENT_DIR"), str(folder))
        self.environment = {"PATH": f"{programs}:/usr/bin:/bin", **places}

    def start(self):
        self.unused = [Session(self)]

    def set_up(self):
        pass

    def open(self):
        return self.unused.pop() if self.unused else Session(self)

    def read_call(self, path):
        return "read", {"path": path}

    def roots(self):
        return [session.process for session in self.sessions if session.process.poll() is None]

    def end(self):
        for process in self.roots():
            process.stdin.close()
            process.terminate()
        while self.sessions:
            self.sessions.pop().process.wait()
