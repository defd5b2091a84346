import { describe, expect, it } from "vitest";
import type { SessionEvent } from "@/api/types";
import { describeCall } from "./tools";
import { applyEvents, EMPTY_TRANSCRIPT, fromLatest, indexOfStep } from "./transcript";

type Step = [type: string, data: object];

function play(steps: Step[], from = EMPTY_TRANSCRIPT) {
  const events = steps.map(([type, data], index) => ({ type, data, seq: index + 1, run_id: "r" }));
  return applyEvents(from, events as SessionEvent[]);
}

const usage = { input_tokens: 10, cache_read_tokens: 1, cache_write_tokens: 0, output_tokens: 5 };
const start: Step = ["agent_start", { prompt: "Fix it", steer_id: null }];
const ending = (bill: object): Step => [
  "session_end",
  { status: "succeeded", usage, cost: null, ...bill },
];
const end = ending({});
const delta = (text: string): Step => ["delta", { text }];
const call = (call_id: string): Step => ["tool_call", { call_id, tool: "read_file", args: {} }];
const result = (call_id: string, preview: string): Step => ["tool_result", { call_id, preview }];

describe("fromLatest", () => {
  const turn: Step = ["turn_end", { usage, cost: null }];
  const numbered = (first: number, steps: Step[]) =>
    steps.map(([type, data], index) => ({ type, data, seq: first + index })) as SessionEvent[];

  it("gives the session's total only once it has read from the start", () => {
    const { whole, spent, entries } = fromLatest(numbered(50, [turn, end, start, turn, end]));
    const runs = entries.flatMap((entry) => (entry.kind === "end" ? entry.spent.usage : []));
    expect([whole, spent.usage.input_tokens]).toEqual([false, 0]);
    expect(runs.map((run) => run.input_tokens)).toEqual([10, 10]);
  });

  it("is whole when they are all there is", () => {
    const transcript = fromLatest(numbered(1, [start, turn, end]));
    expect(transcript).toMatchObject({ whole: true, spent: { usage } });
  });
});

describe("applyEvents", () => {
  it("streams a reply, then replaces it with the stored message", () => {
    const streaming = play([delta("Hel"), delta("lo")]);
    expect(streaming.partial).toBe("Hello");
    const done = play([["message", { text: "Hello!" }]], streaming);
    expect(done).toMatchObject({ partial: "", entries: [{ message: { text: "Hello!" } }] });
  });

  it("streams reasoning apart, and keeps it though the reply only calls tools", () => {
    const thinking = play([["reasoning_delta", { text: "Hm" }]]);
    expect(thinking).toMatchObject({ partial: "", partialReasoning: "Hm" });
    const done = play([["message", { text: "", reasoning: "Hm." }]], thinking);
    expect(done).toMatchObject({ partialReasoning: "", entries: [{ kind: "message" }] });
  });

  it("lets a reply finish when the member chooses another model", () => {
    expect(play([delta("Hal"), ["model_switch", { cause: "chosen" }]]).partial).toBe("Hal");
  });

  it("shows a run that only compacts without a prompt, and follows the window", () => {
    const context = { tokens: 5, window: 9 };
    const going = play([
      ["agent_start", { prompt: "" }],
      ["compacting", {}],
      ["retry", {}],
    ]);
    expect(going.compacting).toBe(true);
    const done = play([["compacted", { context }]], going);
    expect(done).toMatchObject({ compacting: false, fill: context });
    expect(done.entries.map(({ kind }) => kind)).toEqual(["retry", "compaction"]);
  });

  it.each<Step>([["retry", {}], ["steer", {}], ["resumed", {}], ["model_switch", {}], end])(
    "drops a half-written reply on %s",
    (...step) => {
      expect(play([delta("Hal"), step]).partial).toBe("");
    },
  );

  it("shows no message for a reply that only calls tools", () => {
    expect(play([["message", { text: "\n", reasoning: "" }]]).entries).toEqual([]);
  });

  it("pairs results with calls, also when a server reuses an id", () => {
    const steps = [call("a"), call("b"), result("b", "B"), result("a", "A"), call("a")];
    expect(play([...steps, result("a", "again")]).entries).toMatchObject(
      ["A", "B", "again"].map((preview) => ({ result: { preview } })),
    );
  });

  it("holds a steer in the queue until a step or a run takes it", () => {
    const waiting = play([
      ["steer_queued", { steer_id: "1" }],
      ["steer_queued", { steer_id: "2" }],
    ]);
    const stepped = play([["steer", { steer_id: "1" }], end], waiting);
    expect(stepped.queued).toEqual([{ steer_id: "2" }]);
    expect(play([["agent_start", { steer_id: "2" }]], stepped).queued).toEqual([]);
  });

  it("edits a queued steer in its place, and drops a withdrawn one", () => {
    const queue = ["1", "2", "3"].map((steer_id): Step => ["steer_queued", { steer_id }]);
    const { queued } = play([
      ...queue,
      ["steer_edited", { steer_id: "1", message: "Better" }],
      ["steer_withdrawn", { steer_id: "2" }],
    ]);
    expect(queued).toEqual([{ steer_id: "1", message: "Better" }, { steer_id: "3" }]);
  });

  it("shows what people did to the change, except each save and decision", () => {
    const actions = ["staged", "decided", "reviewed", "updated", "committed"];
    expect(play(actions.map((action) => ["change", { action }])).entries).toMatchObject(
      actions.slice(2).map((action) => ({ change: { action } })),
    );
  });

  it("finds the entry of a call, of its result and of a silent reply", () => {
    const silent: Step = ["message", { text: "", reasoning: "" }];
    const { entries } = play([start, silent, call("a"), call("b"), result("a", "A"), end]);
    expect([1, 2, 3, 4, 5, 6, 7].map((step) => indexOfStep(entries, step))).toEqual([
      0, 1, 1, 2, 1, 3, -1,
    ]);
  });

  it("totals tokens and cost for each run and for the session, with the calls outside any turn", () => {
    const turn = (cost: string | null): Step => ["turn_end", { usage, cost }];
    const { entries, spent } = play([
      start,
      turn("0.25"),
      turn("0.5"),
      ending({
        usage: { ...usage, input_tokens: 27, output_tokens: 10 },
        cost: "1",
        estimated_calls: 1,
      }),
      start,
      turn(null),
      end,
    ]);
    expect(entries.filter(({ kind }) => kind === "end")).toMatchObject([
      { spent: { cost: 1, usage: { input_tokens: 27 } } },
      { spent: { cost: null, usage: { input_tokens: 10 } } },
    ]);
    expect(spent).toMatchObject({
      cost: 1,
      estimated: true,
      usage: { input_tokens: 37, output_tokens: 15 },
    });
  });

  it("ignores a type from a newer server", () => {
    expect({ ...play([["compaction", {}]]), events: [] }).toEqual(EMPTY_TRANSCRIPT);
  });

  it("leaves the earlier transcript and the untouched entries as they were", () => {
    const before = play([start, call("a")]);
    const after = play([result("a", "A")], before);
    expect(before.entries[1]).toMatchObject({ result: null });
    expect(after.entries[0]).toBe(before.entries[0]);
    expect(play([delta("x")], after).entries).toBe(after.entries);
  });
});

describe("describeCall", () => {
  it.each([
    ["run_command", { name: "test", args: ["-k", "tax"] }, "test -k tax"],
    ["move_file", { path: "a", new_path: "b" }, "a → b"],
    ["read_file", { path: { not: "text" } }, ""],
    ["read_file", "not an object", ""],
    ["constructor", {}, ""],
  ])("describes %s with %j", (tool, args, subject) => {
    expect(describeCall(tool, args).subject).toBe(subject);
  });
});
