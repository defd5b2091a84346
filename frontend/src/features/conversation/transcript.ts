import type { EventData, SessionEvent } from "@/api/types";
import type { Attachment } from "@/features/attachments/api";
import { courseOf, type Stored } from "@/features/forks/course";
import { addSpend, NO_SPEND, type Spend, settle } from "./spend";

type Body =
  | { kind: "prompt"; text: string; focus: string[]; attachments?: Attachment[] }
  | { kind: "steer"; steer: EventData<"steer"> }
  | { kind: "context"; files: string[] }
  | { kind: "message"; message: EventData<"message"> }
  | {
      kind: "tool";
      call: EventData<"tool_call">;
      result: EventData<"tool_result"> | null;
      resultSeq?: number;
      todos?: EventData<"todos">;
    }
  | {
      kind: "approval";
      asked: EventData<"approval_requested">;
      decided: EventData<"approval_decided"> | null;
    }
  | { kind: "plan"; plan: string }
  | { kind: "approved"; edited: boolean }
  | {
      kind: "question";
      asked: EventData<"question_asked">;
      closed: EventData<"question_closed"> | null;
    }
  | { kind: "subagent"; subagent: EventData<"subagent"> }
  | { kind: "goal"; goal: EventData<"goal_set"> }
  | { kind: "round"; found: EventData<"goal_round"> }
  | { kind: "note"; note: EventData<"note"> }
  | { kind: "lesson"; lesson: EventData<"lesson_proposed"> }
  | { kind: "retry"; retry: EventData<"retry">; time: string }
  | { kind: "switch"; change: EventData<"model_switch"> }
  | { kind: "warning"; warning: EventData<"warning"> }
  | { kind: "compaction"; compacted: EventData<"compacted"> }
  | { kind: "resumed"; cause: EventData<"resumed">["cause"] }
  | { kind: "change"; change: EventData<"change"> }
  | { kind: "rewound"; rewound: EventData<"rewound">; left: Stored[] }
  | { kind: "forked"; forked: EventData<"forked">; sessionId: string }
  | { kind: "end"; end: EventData<"session_end">; spent: Spend };

/** One thing shown in the conversation. `seq` is that of the event that began it. */
export type Entry = Body & { seq: number; runId: string | null };
export type EntryOf<Kind extends Entry["kind"]> = Extract<Entry, { kind: Kind }>;

export type Fill = EventData<"message">["context"];

export interface Transcript {
  entries: Entry[];
  /** All that it was made from, rewound ones too. */
  events: Stored[];
  /** The reply being streamed. */
  partial: string;
  partialReasoning: string;
  compacting: boolean;
  /** How full the window is. Null where the session's own figure is as recent. */
  fill: Fill | null;
  /** Steers that the agent has not taken yet. */
  queued: EventData<"steer_queued">[];
  spent: Spend;
  /** Null while the run's start has not been read. */
  spentInRun: Spend | null;
  /** False while it lacks the earlier events. It then shows no total that would be too low. */
  whole: boolean;
}

export const EMPTY_TRANSCRIPT: Transcript = {
  entries: [],
  events: [],
  partial: "",
  partialReasoning: "",
  compacting: false,
  fill: null,
  queued: [],
  spent: NO_SPEND,
  spentInRun: NO_SPEND,
  whole: true,
};

const UNREAD_TRANSCRIPT: Transcript = {
  ...EMPTY_TRANSCRIPT,
  spentInRun: null,
  whole: false,
};

export const NOTHING_PARTIAL = { partial: "", partialReasoning: "" };

/** After these, what was being streamed is either stored or void. */
const ENDS_PARTIAL = new Set<SessionEvent["type"]>([
  "message",
  "steer",
  "retry",
  "compacting",
  "resumed",
  "session_end",
]);
const ENDS_COMPACTING = new Set<SessionEvent["type"]>([
  "compacted",
  "steer",
  "resumed",
  "session_end",
]);

/** How many events come before a session's latest. */
export function countEarlier([first]: SessionEvent[]): number {
  return first && "seq" in first ? first.seq - 1 : 0;
}

/** What can be shown of a session from its latest events alone. */
export function fromLatest(latest: SessionEvent[]): Transcript {
  return applyEvents(countEarlier(latest) > 0 ? UNREAD_TRANSCRIPT : EMPTY_TRANSCRIPT, latest);
}

/** Entries that the events leave alone keep their identity, so React does not draw them again. */
export function applyEvents(before: Transcript, events: SessionEvent[]): Transcript {
  const onlyDeltas = events.every(({ type }) => type.endsWith("delta"));
  const next = { ...before, entries: onlyDeltas ? before.entries : [...before.entries] };
  if (!onlyDeltas) next.events = before.events.concat(events.filter((event) => "seq" in event));
  for (const event of events) apply(next, event);
  return events.some(({ type }) => type === "rewound") ? withoutRewound(next) : next;
}

/** Whatever the rewound steps showed goes with them. What they cost stays spent. */
function withoutRewound({ events, whole, spent }: Transcript): Transcript {
  const again = { ...(whole ? EMPTY_TRANSCRIPT : UNREAD_TRANSCRIPT), entries: [], events };
  for (const event of courseOf(events)) apply(again, event);
  return { ...again, spent };
}

/** The session goes on from the middle of a run, so what that run waited for will never come. */
function leaveRun(next: Transcript) {
  const waits = (entry: Entry) =>
    (entry.kind === "tool" && !entry.result) ||
    (entry.kind === "approval" && !entry.decided) ||
    (entry.kind === "question" && !entry.closed) ||
    (entry.kind === "subagent" && ["queued", "running"].includes(entry.subagent.status));
  next.entries = next.entries.filter((entry) => !waits(entry));
  Object.assign(next, { queued: [], compacting: false, spentInRun: NO_SPEND });
}

function apply(next: Transcript, event: SessionEvent) {
  if (event.type === "delta" || event.type === "reasoning_delta") {
    next[event.type === "delta" ? "partial" : "partialReasoning"] += event.data.text;
    return;
  }
  if (ENDS_PARTIAL.has(event.type)) Object.assign(next, NOTHING_PARTIAL);
  if (ENDS_COMPACTING.has(event.type)) next.compacting = false;
  const add = (body: Body) => next.entries.push({ ...body, seq: event.seq, runId: event.run_id });
  const take = (steerId: string | null) => {
    next.queued = next.queued.filter(({ steer_id }) => steer_id !== steerId);
  };
  switch (event.type) {
    case "agent_start":
      take(event.data.steer_id);
      next.spentInRun = NO_SPEND;
      if (event.data.prompt)
        add({
          kind: "prompt",
          text: event.data.prompt,
          focus: event.data.focus,
          attachments: event.data.attachments,
        });
      break;
    case "context":
      if (event.data.files.length > 0) add({ kind: "context", files: event.data.files });
      break;
    case "message":
      next.fill = event.data.context;
      if (event.data.text.trim() || event.data.reasoning.trim())
        add({ kind: "message", message: event.data });
      break;
    case "tool_call":
      add({ kind: "tool", call: event.data, result: null });
      break;
    case "tool_result":
      attachResult(next.entries, event.data, event.seq);
      break;
    case "steer_queued":
      next.queued = [...next.queued, event.data];
      break;
    case "steer_edited":
      next.queued = next.queued.map((steer) =>
        steer.steer_id === event.data.steer_id ? event.data : steer,
      );
      break;
    case "steer_withdrawn":
      take(event.data.steer_id);
      break;
    case "steer":
      take(event.data.steer_id);
      add({ kind: "steer", steer: event.data });
      break;
    case "note":
      add({ kind: "note", note: event.data });
      break;
    case "lesson_proposed":
      add({ kind: "lesson", lesson: event.data });
      break;
    case "retry":
      add({ kind: "retry", retry: event.data, time: event.time });
      break;
    case "model_switch":
      // A member's choice counts from the next call, and leaves the present one to finish.
      Object.assign(next, event.data.cause === "chosen" ? { fill: null } : NOTHING_PARTIAL);
      add({ kind: "switch", change: event.data });
      break;
    case "warning":
      add({ kind: "warning", warning: event.data });
      break;
    case "compacting":
      next.compacting = true;
      break;
    case "compacted":
      next.fill = event.data.context;
      add({ kind: "compaction", compacted: event.data });
      break;
    case "resumed":
      add({ kind: "resumed", cause: event.data.cause });
      break;
    case "approval_requested":
      add({ kind: "approval", asked: event.data, decided: null });
      break;
    case "approval_decided":
      amend(next.entries, "approval", { decided: event.data });
      break;
    case "plan_proposed":
      add({ kind: "plan", plan: event.data.plan });
      break;
    case "plan_approved":
      add({ kind: "approved", edited: event.data.edited });
      break;
    case "todos":
      amend(next.entries, "tool", { todos: event.data });
      break;
    case "question_asked":
      add({ kind: "question", asked: event.data, closed: null });
      break;
    case "question_closed":
      amend(next.entries, "question", { closed: event.data });
      break;
    case "subagent": {
      const subagent = event.data;
      const same = (entry: EntryOf<"subagent">) =>
        entry.subagent.subagent_id === subagent.subagent_id;
      if (!amend(next.entries, "subagent", { subagent }, same)) add({ kind: "subagent", subagent });
      break;
    }
    case "goal_set":
      add({ kind: "goal", goal: event.data });
      break;
    case "goal_round":
      add({ kind: "round", found: event.data });
      break;
    case "turn_end":
      if (next.whole) next.spent = addSpend(next.spent, event.data);
      next.spentInRun &&= addSpend(next.spentInRun, event.data);
      break;
    case "change":
      // Each save and each decision is an event. The diff shows those better.
      if (!["staged", "decided"].includes(event.data.action))
        add({ kind: "change", change: event.data });
      break;
    case "rewound": {
      const left = next.events.filter(({ seq }) => seq > event.data.from_seq && seq < event.seq);
      leaveRun(next);
      add({ kind: "rewound", rewound: event.data, left });
      break;
    }
    case "forked":
      leaveRun(next);
      next.spent = NO_SPEND; // it is on the origin's bill
      add({ kind: "forked", forked: event.data, sessionId: event.session_id });
      break;
    case "session_end": {
      const { whole, rest } = settle(next.spentInRun ?? NO_SPEND, event.data);
      if (next.whole) next.spent = addSpend(next.spent, rest);
      add({ kind: "end", end: event.data, spent: whole });
      next.spentInRun = NO_SPEND;
      break;
    }
  }
}

/** Replaces the latest entry of a kind that fits. False if there is none. */
function amend<Kind extends Entry["kind"]>(
  entries: Entry[],
  kind: Kind,
  news: Partial<EntryOf<Kind>>,
  fits: (entry: EntryOf<Kind>) => boolean = () => true,
): boolean {
  const index = entries.findLastIndex(
    (entry) => entry.kind === kind && fits(entry as EntryOf<Kind>),
  );
  if (index >= 0) entries[index] = { ...(entries[index] as Entry), ...news };
  return index >= 0;
}

/** Some model servers reuse call ids, so a result belongs to the latest call that lacks one. */
function attachResult(entries: Entry[], result: EventData<"tool_result">, resultSeq: number) {
  const open = (entry: EntryOf<"tool">) => !entry.result && entry.call.call_id === result.call_id;
  amend(entries, "tool", { result, resultSeq }, open);
}

/** The index of the entry that shows an event. For one that is not shown, that of the next. */
export function indexOfStep(entries: Entry[], step: number): number {
  const answered = entries.findIndex((entry) => entry.kind === "tool" && entry.resultSeq === step);
  return answered >= 0 ? answered : entries.findIndex(({ seq }) => seq >= step);
}
