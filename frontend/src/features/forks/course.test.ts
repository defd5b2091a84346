import { expect, it } from "vitest";
import { applyEvents, EMPTY_TRANSCRIPT } from "@/features/conversation/transcript";
import { courseOf, firstApart, type Stored } from "./course";

type Step = [type: string, data: object];

const log = (...steps: Step[]) =>
  steps.map(([type, data], index) => ({ type, data, seq: index + 1 })) as Stored[];
const ask = (prompt: string): Step => ["agent_start", { prompt }];
const back = (from_seq: number): Step => ["rewound", { from_seq }];
const usage = { input_tokens: 10, cache_read_tokens: 0, cache_write_tokens: 0, output_tokens: 0 };
const turn: Step = ["turn_end", { usage, cost: null }];

it("follows a rewind into steps that an earlier one left", () => {
  const events = log(ask("a"), ask("b"), ask("c"), back(1), ask("d"), back(2));
  expect(courseOf(events).map(({ seq }) => seq)).toEqual([1, 2, 6]);
});

it("folds rewound steps away, and still counts what they cost", () => {
  const events = log(ask("a"), turn, ask("b"), turn, back(2), ask("c"));
  const { entries, spent } = applyEvents(
    applyEvents(EMPTY_TRANSCRIPT, events.slice(0, 4)),
    events.slice(4),
  );
  expect(entries).toMatchObject([{ text: "a" }, { left: events.slice(2, 4) }, { text: "c" }]);
  expect(spent.usage.input_tokens).toBe(20);
});

it("starts a fork with no bill, no waiting steer and no open call", () => {
  const open: Step[] = [
    ["steer_queued", { steer_id: "s" }],
    ["tool_call", { call_id: "c" }],
    ["question_asked", {}],
    ["subagent", { subagent_id: "a", status: "running" }],
  ];
  const events = log(ask("a"), turn, ...open, ["forked", { from_seq: 6 }]);
  const { entries, spent, queued } = applyEvents(EMPTY_TRANSCRIPT, events);
  expect(entries.map(({ kind }) => kind)).toEqual(["prompt", "forked"]);
  expect([spent.usage.input_tokens, queued]).toEqual([0, []]);
});

it("parts two forks earlier when one has gone back behind their common step", () => {
  const [one, other] = [log(ask("a"), ask("b"), ask("c")), log(ask("a"), ask("b"), back(1))];
  expect([firstApart(one, other, 2), firstApart(other, one, 2)]).toEqual([2, 3]);
});
