import type { Session } from "@/api/types";
import type { Entry } from "@/features/conversation/transcript";
import { isActive } from "@/features/sessions/api";
import { PlanApproval } from "./Plan";
import { Answering } from "./Question";
import { Todos } from "./Todos";

/** What stays in view above the composer: the to-do list, and whatever waits for the member. */
export function Pinned(props: { session: Session; entries: Entry[]; writable: boolean }) {
  const { session, entries, writable } = props;
  const todos = entries.flatMap((entry) => (entry.kind === "tool" && entry.todos) || []).at(-1);
  const last = entries.findLast(({ kind }) => ["plan", "question", "approved"].includes(kind));
  const unfinished = todos?.items.some(({ status }) => status !== "done");
  const active = isActive(session);
  // A fork may begin with a question that its origin asked.
  const going = active && last?.runId === session.last_run?.id;
  return (
    <>
      {todos && todos.items.length > 0 && (active || unfinished) && <Todos {...todos} />}
      {writable && going && last?.kind === "question" && !last.closed && (
        <Answering key={last.seq} sessionId={session.id} asked={last.asked} />
      )}
      {writable && !active && session.mode === "plan" && last?.kind === "plan" && (
        <PlanApproval session={session} plan={last.plan} />
      )}
    </>
  );
}
