"""The tools that run commands in the sandbox, at once or as background jobs."""

import time
from abc import abstractmethod
from pathlib import Path
from typing import Annotated

from pydantic import Field

from agents.engine.guard import Attempt
from agents.sources import Sandboxed, Sources
from agents.tools.base import Output, Surroundings, Tool
from agents.tools.jobs import ENDING_SECONDS, BackgroundJob, JobResult
from sandbox.commands import DEFAULT_SECONDS, MOST_SECONDS, Result, run_command
from sandbox.running import Asker
from tenants.paths import spell
from tenants.problems import Invalid, Problem

JOB_SECONDS = 1800
SHELL = "/bin/bash" if Path("/bin/bash").exists() else "/bin/sh"
_NO_NUL = r"^[^\x00]*$"
Argument = Annotated[str, Field(max_length=4000, pattern=_NO_NUL)]


def _text(result: Result) -> str:
    return f"{result.summary}\n{result.output}".rstrip()


def _facts(result: Result) -> dict[str, object]:
    return {"ending": result.ending, "exit_code": result.exit_code, "milliseconds": round(result.seconds * 1000)}


class SandboxTool(Tool):
    """Starting a job is an argument and not a tool, so that every rule on a command binds its jobs too."""

    capability = "execute"

    timeout: int | None = Field(
        default=None,
        ge=1,
        description=f"Seconds: {DEFAULT_SECONDS} by default and {MOST_SECONDS} at most, or {JOB_SECONDS} for a job.",
    )
    background: bool = Field(
        default=False,
        description="Start it as a job and go on. It has a sandbox of its own, with the files as they are now.",
    )

    @abstractmethod
    def command_line(self, around: Surroundings) -> list[str]: ...

    @abstractmethod
    def stages(self, around: Surroundings) -> bool: ...

    def run(self, around: Surroundings) -> Output:
        workspace, command, stages = around.workspace, self.command_line(around), self.stages(around)
        asker = Asker(around.rights.member, around.run_id)
        read = (*map(spell, workspace.staged_paths()),)
        sources = Sources(sandboxes=(Sandboxed(workspace.commit, workspace.policy.rules),))
        facts = {"command": command, "base_commit": workspace.commit, "files_held": len(workspace.files)}
        if self.background:
            if stages:
                raise Invalid("invalid_arguments", "A command that stages its changes cannot be a background job.")
            name = self._start_job(around, command, asker)
            text = f"Started {name}. Ask job_status for its output. It ends when this run ends or pauses."
            jobs = (*around.history.jobs_running, name)
            return Output(text, read=read, sources=sources, jobs=jobs, facts={**facts, "job": name})
        seconds = min(self.timeout or DEFAULT_SECONDS, MOST_SECONDS)
        try:
            result = run_command(workspace, command, seconds, around.interrupted, keep_written=stages, asker=asker)
        except Problem as problem:  # a setup's output draws on the files too
            facts["code"] = problem.code
            return Output(f"Error: {problem.detail}", ok=False, read=read, sources=sources, facts=facts)
        return Output(
            _text(result),
            ok=result.exit_code == 0,
            read=read,
            sources=sources,
            written=result.written,
            facts={**facts, **_facts(result)},
        )

    def _start_job(self, around: Surroundings, command: list[str], asker: Asker) -> str:
        seconds = min(self.timeout or JOB_SECONDS, JOB_SECONDS)

        def work(job: BackgroundJob) -> JobResult:
            def show(output: str) -> None:
                job.output = output

            workspace = around.workspace.for_another_thread()
            result = run_command(workspace, command, seconds, job.cancelled.is_set, show, asker=asker)
            return JobResult(_text(result), result.exit_code == 0, _facts(result))

        return around.jobs.start(work).name


class RunCommand(SandboxTool):
    """Run one of the repository's named commands on a copy of the files with your edits. There is no
    shell, network or input. What it writes is thrown away, unless the command is marked to stage it."""

    tool_name = "run_command"

    name: str = Field(max_length=200, description="A name from the list of commands, not a command line.")
    args: list[Argument] = Field(default=[], max_length=200, description="Appended to it, one item each.")

    def attempt(self) -> Attempt:
        return Attempt(self.capability, command=self.name)

    def command_line(self, around: Surroundings) -> list[str]:
        return [*around.rights.repository.commands[self.name], *self.args]

    def stages(self, around: Surroundings) -> bool:
        return self.name in around.rights.repository.staging_commands


class Shell(SandboxTool):
    """Run a shell script on a copy of the files with your edits. There is no network, input or git history,
    and nothing carries over to the next call."""

    tool_name = "shell"
    on_by_default = False

    command: str = Field(min_length=1, max_length=20_000, pattern=_NO_NUL)
    stage: bool = Field(default=False, description="Stage the files that it changes. Otherwise they are thrown away.")

    def attempt(self) -> Attempt:
        return Attempt(self.capability, script=self.command)

    def command_line(self, around: Surroundings) -> list[str]:
        return [SHELL, "-c", "--", self.command]

    def stages(self, around: Surroundings) -> bool:
        return self.stage


class JobTool(Tool):
    job: str = Field(max_length=20, description="Its name, such as job-1.")

    def _status(self, around: Surroundings, job: BackgroundJob) -> Output:
        if job.result is None:
            text = f"{job.name} is running, for {time.monotonic() - job.started:.0f} s so far.\n{job.output}"
            return Output(text.rstrip(), facts={"job": job.name})
        running = tuple(name for name in around.history.jobs_running if name != job.name)
        ok = job.result.ok or job.cancelled.is_set()
        return Output(f"{job.name} has ended. {job.result.text}", ok=ok, jobs=running, facts={"job": job.name})


class JobStatus(JobTool):
    """Whether a background job has ended, and its output so far."""

    tool_name = "job_status"
    capability = "read"
    quick = False

    wait: int = Field(default=0, ge=0, description=f"Seconds to wait for its end first, {MOST_SECONDS} at most.")

    def run(self, around: Surroundings) -> Output:
        around.jobs.wait(job := around.jobs.find(self.job), min(self.wait, MOST_SECONDS))
        return self._status(around, job)


class CancelJob(JobTool):
    """Kill a background job."""

    tool_name = "cancel_job"
    capability = "execute"

    def run(self, around: Surroundings) -> Output:
        (job := around.jobs.find(self.job)).cancelled.set()
        job.ended.wait(ENDING_SECONDS)
        return self._status(around, job)


COMMAND_TOOLS: tuple[type[Tool], ...] = (RunCommand, Shell, JobStatus, CancelJob)
