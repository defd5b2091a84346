"""Tests the connection to a model, and says what is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from agents.endpoints.explaining import explain
from agents.endpoints.models import Endpoint
from agents.endpoints.probing import WORD, Probe, Prober
from agents.endpoints.saving import describe
from agents.endpoints.waiting import wait_for
from agents.engine.messages import Reply
from agents.routing.health import wake
from tenants.models import Member
from tenants.problems import Conflict
from tenants.recording import record
from tenants.vault import tenant_redactor

Step = Literal["connection", "key", "tool_call", "tool_result", "embedding", "usage", "settings"]
Status = Literal["passed", "warning", "failed"]

_TEMPLATE = "On a server of your own, turn on tool calling: --jinja for llama.cpp, --tool-call-parser for vLLM."


@dataclass(frozen=True)
class Finding:
    step: Step
    status: Status
    code: str
    detail: str
    key: int | None = None  # its place among the model's keys, from 1


@dataclass(frozen=True)
class Diagnosis:
    ok: bool
    code: str
    detail: str
    latency_ms: int
    findings: list[Finding]


def diagnose(endpoint: Endpoint, *, saved: bool, actor: Member) -> Diagnosis:
    if endpoint.scripted:
        raise Conflict("scripted_model", "The scripted tour has no connection to test. Add a real model.")
    prober = Prober(endpoint, saved=saved, actor=actor)
    record("model:test", describe(endpoint, saved=saved), actor=actor)
    findings = [replace(each, detail=_worded(each, endpoint)) for each in _examine(prober)]
    worst = min(findings, key=lambda each: ("failed", "warning", "passed").index(each.status))
    if worst.status != "failed" and saved:
        wake(endpoint.id)
    code, detail = ("ok", "The model works.") if worst.status == "passed" else (worst.code, worst.detail)
    return Diagnosis(worst.status != "failed", code, detail, prober.made[0].milliseconds, findings)


def _worded(finding: Finding, endpoint: Endpoint) -> str:
    detail = tenant_redactor().text(finding.detail)
    untunnelled = endpoint.proxy and endpoint.base_url.lower()[:5] == "http:"
    if untunnelled and finding.code in ("model_auth_failed", "model_key_missing"):
        return f"This refusal may come from the proxy {endpoint.proxy}, so check its login and rules too. {detail}"
    return detail


def _examine(prober: Prober) -> list[Finding]:
    probes = prober.with_each_key()
    errors = [probe.error for probe in probes if probe.error]
    if len(errors) == len(probes) and len({error.code for error in errors}) == 1:
        cause = wait_for(explain(prober.connection, probes[0].key, errors[0]))
        return [Finding("connection", "failed", cause.code, cause.detail)]
    findings = list(_of_keys(probes)) if len(probes) > 1 else []
    if not (answered := [probe for probe in probes if not probe.error]):
        return findings
    first = next((probe for probe in answered if probe.reply.answer.calls), answered[0])
    findings.insert(0, Finding("connection", "passed", "connected", "The endpoint answered."))
    if first.dimensions:
        findings.append(Finding("embedding", "passed", "embedded", f"It made vectors of {first.dimensions} numbers."))
    else:
        findings.append(called := _of_call(first.reply))
        if called.status == "passed":
            findings.append(_of_result(prober.replay(first)))
    cautions = {code: detail for probe in prober.made for code, detail in probe.warnings.items()}
    return [*findings, _of_usage(first.reply), *(Finding("settings", "warning", *each) for each in cautions.items())]


def _of_keys(probes: list[Probe]) -> Iterator[Finding]:
    for number, probe in enumerate(probes, 1):
        if probe.error:
            yield Finding("key", "failed", probe.error.code, f"Key {number}: {probe.error.detail}", number)
        else:
            yield Finding("key", "passed", "key_accepted", f"Key {number} works.", number)


def _of_call(reply: Reply) -> Finding:
    if reply.cut_off:
        code, detail = "test_cut_off", "The reply hit its length limit. Allow longer replies, or lower the effort."
    elif any(call.fault for call in reply.answer.calls):
        code, detail = "bad_tool_call", f"The model called the tool, but not with valid JSON. {_TEMPLATE}"
    elif reply.answer.calls:
        return Finding("tool_call", "passed", "tool_called", "The model called a tool.")
    elif reply.leaked:
        last_resort = "Failing that, set the quirk parse_text_calls."
        code, detail = "tool_call_leaked", f"The model wrote its tool call as text. {_TEMPLATE} {last_resort}"
    else:
        code, detail = "no_tool_call", f"The model called no tool, and an agent needs one that does. {_TEMPLATE}"
    return Finding("tool_call", "failed", code, detail)


def _of_result(probe: Probe) -> Finding:
    if probe.error and probe.error.code == "model_refused":
        advice = "It may want its reasoning sent back in a form of its own: choose its vendor's preset."
        detail = f"The endpoint refused the tool's result. {advice} {probe.error.detail}"
        return Finding("tool_result", "failed", "tool_result_refused", detail)
    if probe.error:
        return Finding("tool_result", "failed", probe.error.code, probe.error.detail)
    if WORD not in probe.reply.answer.text.lower():
        detail = "The model did not repeat the tool's result. It may be too weak, or its chat template drops results."
        return Finding("tool_result", "warning", "tool_result_ignored", detail)
    return Finding("tool_result", "passed", "tool_result_read", "It read the tool's result.")


def _of_usage(reply: Reply) -> Finding:
    if reply.estimated:
        detail = "The endpoint reported no token counts, so its bill will be an estimate. Have it report usage."
        return Finding("usage", "warning", "no_usage", detail)
    return Finding("usage", "passed", "usage_reported", "It reported its token counts.")
