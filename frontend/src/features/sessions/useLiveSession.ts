import { type QueryClient, type QueryKey, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { Session, SessionEvent } from "@/api/types";
import { approvalsQuery } from "@/features/approvals/api";
import { meQuery } from "@/features/auth/api";
import { latestEventsQuery, readFirstEvents } from "@/features/conversation/api";
import { type Connection, followEvents } from "@/features/conversation/eventStream";
import {
  applyEvents,
  countEarlier,
  EMPTY_TRANSCRIPT,
  fromLatest,
  NOTHING_PARTIAL,
} from "@/features/conversation/transcript";
import { FILES } from "@/features/files/api";
import { commitsQuery } from "@/features/review/api";
import { afterPaint } from "@/ui/usePainted";
import { SESSION_LISTS, sessionQuery } from "./api";

/** Follows a session's events: they build the transcript and say which queries are out of date. */
export function useLiveSession({ id, last_seq }: Session) {
  const queries = useQueryClient();
  const [transcript, setTranscript] = useState(() =>
    fromLatest(queries.getQueryData(latestEventsQuery(id).queryKey) ?? []),
  );
  const [stored, setStored] = useState<SessionEvent[]>();
  const [connection, setConnection] = useState<Connection>("connecting");
  // The page's queries start after this event, so nothing up to it can make them stale.
  const [known] = useState(last_seq);

  useEffect(() => {
    const leaving = new AbortController();

    function onEvents(events: SessionEvent[]) {
      setTranscript((before) => applyEvents(before, events));
      const numbered = events.filter((event) => "seq" in event);
      if (numbered.length > 0) setStored((before = []) => before.concat(numbered));
      const news = numbered.filter(({ seq }) => seq > known);
      for (const key of staleAfter(id, news)) refresh(queries, key);
    }

    function onConnection(state: Connection, cause?: Connection) {
      setConnection(cause ?? state);
      // Deltas are not replayed, so the half-written reply would have a hole in it.
      if (state !== "live") setTranscript((before) => ({ ...before, ...NOTHING_PARTIAL }));
      if (state === "refused") refresh(queries, meQuery.queryKey);
    }

    /** The latest events are drawn before the rest are asked for. */
    async function readHistory() {
      const latest = await queries.fetchQuery(latestEventsQuery(id));
      const earlier = countEarlier(latest);
      if (earlier === 0) return latest;
      leaving.signal.throwIfAborted();
      setTranscript((shown) => (shown.whole ? fromLatest(latest) : shown));
      await afterPaint();
      return (await readFirstEvents(id, earlier, leaving.signal)).concat(latest);
    }

    async function follow() {
      // The socket can replay it all too, and knows what to do about each kind of failure.
      const history = await readHistory().catch(() => []);
      if (leaving.signal.aborted) return;
      setTranscript(EMPTY_TRANSCRIPT);
      setStored([]);
      onEvents(history);
      const url = `${location.origin.replace(/^http/, "ws")}/ws/agent/sessions/${id}`;
      leaving.signal.onabort = followEvents(url, { onEvents, onConnection }, history.length);
    }

    follow();
    return () => leaving.abort();
  }, [id, known, queries]);

  return { transcript, stored, connection };
}

function staleAfter(id: string, events: SessionEvent[]): QueryKey[] {
  const has = (...types: SessionEvent["type"][]) => events.some(({ type }) => types.includes(type));
  const edited = events.some(
    (event) => event.type === "tool_result" && event.data.edits.length > 0,
  );
  const stale: QueryKey[] = [];
  if (has("agent_start", "session_end", "change", "model_switch"))
    stale.push(sessionQuery(id).queryKey);
  if (has("agent_start", "session_end")) stale.push(SESSION_LISTS);
  if (has("approval_requested", "approval_decided", "question_asked", "question_closed"))
    stale.push(sessionQuery(id).queryKey, SESSION_LISTS, approvalsQuery.queryKey);
  if (has("rewound")) stale.push(sessionQuery(id).queryKey);
  if (edited || has("change", "rewound")) stale.push(FILES);
  if (has("change")) stale.push(commitsQuery(id).queryKey);
  return stale;
}

/** Invalidating alone would let a first fetch that began before the event stand as fresh. */
async function refresh(queries: QueryClient, queryKey: QueryKey) {
  await queries.cancelQueries({ queryKey });
  await queries.invalidateQueries({ queryKey });
}
