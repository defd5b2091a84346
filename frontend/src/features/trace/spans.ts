import type { SessionEvent } from "@/api/types";
import { addSpend, NO_SPEND, type Spend, settle, tokensOf } from "@/features/conversation/spend";
import { describeCall } from "@/features/conversation/tools";
import { t, translateProblem } from "@/i18n";

/** A run, a model call or a tool within one, or the rest of its bill. Times are in milliseconds. */
export interface Span {
  kind: "run" | "model" | "tool" | "rest";
  /** The event that the conversation shows for it. */
  seq: number;
  name: string;
  subject: string;
  /** What a failed model call's error said. */
  why?: string;
  start: number;
  /** Null while it goes on, and when a crash lost the figure. */
  length: number | null;
  outcome: "ok" | "going" | "failed" | "denied" | "stopped";
  spend: Spend;
  /** The run, from its start to its latest event, against which the span is drawn. */
  frame: { start: number; end: number };
}

const RUN_OUTCOMES = { succeeded: "ok", failed: "failed", stopped: "stopped" } as const;

/** Each run, followed by its calls. An event is written when its call ends, so starts are reckoned back. */
export function spansOf(events: SessionEvent[]): Span[] {
  const spans: Span[] = [];
  const unanswered = new Map<string, Span>();
  let run: Span | undefined;
  let reply: Span | undefined;
  let compactingSince = 0;

  for (const event of events) {
    if (!("seq" in event)) continue;
    if (event.type === "forked") {
      spans.length = 0; // the runs so far are its origin's
      run = undefined;
    }
    const time = Date.parse(event.time);
    const frame = event.type === "agent_start" ? { start: time, end: time } : run?.frame;
    if (!frame) continue;
    frame.end = time;
    const add = (span: Pick<Span, "kind" | "name" | "subject" | "why" | "length" | "outcome">) => {
      const added = {
        ...span,
        seq: event.seq,
        start: time - (span.length ?? 0),
        spend: NO_SPEND,
        frame,
      };
      spans.push(added);
      return added;
    };

    switch (event.type) {
      case "agent_start":
        run = add({
          kind: "run",
          name: event.data.prompt || t("Compaction"),
          subject: "",
          length: null,
          outcome: "going",
        });
        break;
      case "message":
        reply = add({
          kind: "model",
          name: event.data.model_name,
          subject: "",
          length: event.data.milliseconds,
          outcome: "ok",
        });
        break;
      case "retry":
        add({
          kind: "model",
          name: event.data.model_name,
          subject: "",
          why: translateProblem(event.data),
          length: event.data.milliseconds,
          outcome: "failed",
        });
        break;
      case "model_switch":
        if (event.data.error)
          add({
            kind: "model",
            name: event.data.old_model_name,
            subject: "",
            why: translateProblem(event.data.error),
            length: null,
            outcome: "failed",
          });
        break;
      case "compacting":
        compactingSince = time;
        break;
      case "compacted":
        add({
          kind: "model",
          name: t("Compaction"),
          subject: "",
          length: time - compactingSince,
          outcome: "ok",
        });
        break;
      case "tool_call": {
        const { tool, args, call_id } = event.data;
        const { subject } = describeCall(tool, args);
        unanswered.set(
          call_id,
          add({ kind: "tool", name: tool, subject, length: null, outcome: "going" }),
        );
        break;
      }
      case "tool_result": {
        const { call_id, milliseconds, ok, denied } = event.data;
        const call = unanswered.get(call_id);
        if (!call) break;
        call.length = milliseconds;
        if (milliseconds !== null) call.start = time - milliseconds;
        call.outcome = denied ? "denied" : ok ? "ok" : "failed";
        break;
      }
      case "turn_end":
        for (const span of [run, reply]) if (span) span.spend = addSpend(span.spend, event.data);
        reply = undefined;
        break;
      case "session_end": {
        if (!run) break;
        const { whole, rest } = settle(run.spend, event.data);
        const outcome = RUN_OUTCOMES[event.data.status];
        Object.assign(run, { length: time - run.start, outcome, spend: whole });
        if (tokensOf(rest) > 0) {
          const name = t("Failed, aborted and summary calls");
          add({ kind: "rest", name, subject: "", length: null, outcome: "ok" }).spend = rest;
        }
        run = undefined;
        break;
      }
    }
  }
  return spans;
}
