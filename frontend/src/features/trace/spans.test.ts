import { expect, it } from "vitest";
import type { SessionEvent } from "@/api/types";
import { duration } from "./duration";
import { spansOf } from "./spans";

function trace(...steps: [time: number, type: string, data: object][]) {
  const events = steps.map(([time, type, data], index) => ({
    seq: index + 1,
    time: new Date(time).toISOString(),
    type,
    data,
  }));
  return spansOf(events as SessionEvent[]);
}

const usage = { input_tokens: 10, cache_read_tokens: 0, cache_write_tokens: 0, output_tokens: 5 };
const call = { call_id: "a", tool: "read_file", args: { path: "a.py" } };

it("places each call before its event, and bills a turn to its reply and its run", () => {
  const spans = trace(
    [0, "agent_start", { prompt: "Go" }],
    [100, "retry", { detail: "Busy", milliseconds: 80 }],
    [900, "message", { model_name: "m", milliseconds: 300 }],
    [950, "tool_call", call],
    [950, "tool_result", { call_id: "a", denied: true, milliseconds: 40 }],
    [960, "turn_end", { usage, cost: "0.25" }],
    [1500, "message", { model_name: "m", milliseconds: 500 }],
    [1500, "turn_end", { usage, cost: "0.5" }],
    [1510, "compacting", {}],
    [1590, "compacted", {}],
    [
      1600,
      "session_end",
      { status: "succeeded", usage: { ...usage, input_tokens: 50 }, cost: "1" },
    ],
    [9000, "change", {}],
  );
  expect(
    spans.map((span) => [span.kind, span.start, span.length, span.outcome, span.spend.cost]),
  ).toEqual([
    ["run", 0, 1600, "ok", 1],
    ["model", 20, 80, "failed", null],
    ["model", 600, 300, "ok", 0.25],
    ["tool", 910, 40, "denied", null],
    ["model", 1000, 500, "ok", 0.5],
    ["model", 1510, 80, "ok", null],
    ["rest", 1600, null, "ok", 0.25],
  ]);
  expect(spans[3]).toMatchObject({ subject: "a.py", frame: { start: 0, end: 1600 } });
});

it("names the model of a failed call", () => {
  const spans = trace(
    [0, "agent_start", {}],
    [1, "retry", { model_name: "Cloud", detail: "Busy" }],
    [2, "model_switch", { old_model_name: "Cloud", model_name: "Rack", error: { detail: "Down" } }],
  );
  expect(spans.slice(1)).toMatchObject([
    { name: "Cloud", why: "Busy" },
    { name: "Cloud", why: "Down" },
  ]);
});

it("gives no length to what is still going", () => {
  expect(trace([0, "agent_start", {}], [5, "tool_call", call])).toMatchObject([
    { outcome: "going", length: null },
    { outcome: "going", length: null, start: 5 },
  ]);
});

it.each([
  [999, "999ms"],
  [1240, "1.2s"],
  [59_990, "1m 0s"],
  [3_725_000, "62m 5s"],
])("writes %d ms as %s", (milliseconds, text) => {
  expect(duration(milliseconds)).toBe(text);
});
