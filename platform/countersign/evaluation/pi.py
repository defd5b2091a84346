"""Pi, as a baseline. All of it runs in the sandbox, from which it reaches the meter and nothing else."""

import json
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agents.providers.streamed import FIRST_CHUNK_SECONDS
from countersign.evaluation.attempting import Assignment, Work
from countersign.evaluation.grading import Bench
from countersign.evaluation.meter import Meter
from countersign.evaluation.workshop import Workshop
from sandbox.mounts import OPT
from sandbox.proxy import Proxy
from sandbox.scratch import holds, open_up
from tenants.problems import Invalid

PACKAGE = "@earendil-works/pi-coding-agent@1.10.0"
HOST = "model.invalid"
_APIS = {"openai-chat": "openai-completions", "openai-responses": "openai-responses", "anthropic": "anthropic-messages"}
_START_SECONDS = 120


@dataclass(frozen=True)
class Pi:
    """`prefix` is where npm installed it. Node is taken from there too, or else from /usr."""

    meter: Meter
    prefix: Path

    @property
    def _program(self) -> list[str]:
        return [f"{OPT}/bin/node" if (self.prefix / "bin/node").exists() else "node", f"{OPT}/bin/pi"]

    def version(self, workshop: Workshop) -> str:
        with workshop.scratch() as folder:
            ran = workshop.run([*self._program, "--version"], folder, None, _START_SECONDS, opt=self.prefix)
        if ran.exit_code != 0:
            raise Invalid(
                "no_pi",
                f"Pi does not start from {self.prefix}. It needs Node 22, in that folder or in /usr, and: "
                f"npm install --global --prefix {self.prefix} {PACKAGE}",
                log=ran.log,
            )
        return ran.log.strip().rpartition("\n")[2]

    def __call__(self, bench: Bench, assignment: Assignment) -> Work:
        fields, built = self.meter.model.fields, bench.built
        thinking = ["--thinking", effort.replace("none", "off")] if (effort := fields.get("reasoning_effort")) else []
        command = [*self._program, "--print", "--offline", "--no-session", "--provider", "meter", *thinking]
        gate = Proxy([f"{HOST}:{self.meter.port}"], lambda _: ["127.0.0.1"])
        with closing(gate), bench.workshop.scratch() as folder:
            bench.trees.write(bench.base, workspace := folder / "workspace")
            (own := folder / "home/.pi/agent").mkdir(parents=True)
            (own / "models.json").write_text(json.dumps(self._models(assignment.key)))
            (own / "settings.json").write_text(json.dumps(self._settings()))
            started = time.monotonic()
            ran = bench.workshop.run(
                [*command, "--model", fields["model"]],
                folder,
                built,
                assignment.seconds,
                variables=dict.fromkeys(("NO_PROXY", "no_proxy"), "localhost,127.0.0.1"),
                gate=gate,
                opt=self.prefix,
                stdin=assignment.prompt.encode(errors="replace"),
                cancelled=assignment.is_over,
            )
            seconds = time.monotonic() - started
            open_up(workspace)
            files = bench.trees.read(
                workspace, bench.base, lambda path: bool(built and holds(built / "workspace", path))
            )
        ending = "time_limit" if seconds >= assignment.seconds else "finished" if ran.exit_code == 0 else "crashed"
        return Work(files, ending, seconds, f"{ran.log}{ran.killed}")

    def _models(self, key: str) -> dict[str, Any]:
        model, fields = self.meter.model, self.meter.model.fields
        entry = {"id": fields["model"], "maxTokens": fields["max_output_tokens"]}
        entry |= {"reasoning": bool(fields.get("reasoning_effort"))}
        entry |= {"contextWindow": window} if (window := fields["context_window"]) else {}
        if fields["api"] == "openai-chat":  # Pi would tell these from the URL, which is now the meter's
            entry["compat"] = {"maxTokensField": model.connection.quirks.output_cap_field, "supportsStore": False}
        url = f"http://{HOST}:{self.meter.port}{'' if fields['api'] == 'anthropic' else '/v1'}"
        return {"providers": {"meter": {"baseUrl": url, "api": _APIS[fields["api"]], "apiKey": key, "models": [entry]}}}

    def _settings(self) -> dict[str, Any]:
        """It waits as long as our agent. In a small window, its defaults would have it compact at every step."""
        quarter = (self.meter.model.fields["context_window"] or 10**6) // 4
        compaction = {"reserveTokens": min(16_384, quarter), "keepRecentTokens": min(20_000, quarter)}
        return {"compaction": compaction, "httpIdleTimeoutMs": FIRST_CHUNK_SECONDS * 1000}
