import { queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import type { EventData, Session, SessionEvent } from "@/api/types";
import type { Goal } from "@/features/goals/GoalButton";
import { isActive, startRun } from "@/features/sessions/api";

export type When = EventData<"steer">["when"];

export interface Outgoing {
  message: string;
  when: When;
  focus: string[];
  attachment_ids?: string[];
}

const LATEST_EVENTS = 200;
const EVENTS_A_PAGE = 10_000;

/** A steer names no run, so one that just misses its run starts the next. */
export async function sendMessage(session: Session, body: Outgoing, goal?: Goal): Promise<void> {
  if (!isActive(session))
    await startRun(session.id, body.message, body.focus, goal, body.attachment_ids);
  else await unwrap(api.POST("/api/agent/sessions/{id}/steer", { ...byId(session.id), body }));
}

const STEER = "/api/agent/sessions/{id}/steers/{steer_id}";

export function editSteer(id: string, steer_id: string, body: Partial<Outgoing>) {
  return unwrap(api.PATCH(STEER, { params: { path: { id, steer_id } }, body }));
}

export function withdrawSteer(id: string, steer_id: string) {
  return unwrap(api.DELETE(STEER, { params: { path: { id, steer_id } } }));
}

export function stopRun(id: string) {
  return unwrap(api.POST("/api/agent/sessions/{id}/stop", byId(id)));
}

export function compactSession(id: string, instructions: string) {
  return unwrap(
    api.POST("/api/agent/sessions/{id}/compact", { ...byId(id), body: { instructions } }),
  );
}

const EVENTS = "/api/agent/sessions/{id}/events";

/** Enough for the first screen, however long the session is. */
export const latestEventsQuery = (id: string) =>
  queryOptions({
    queryKey: ["latest events", id],
    queryFn: async () => {
      const params = { path: { id }, query: { last: LATEST_EVENTS } };
      return (await unwrap(api.GET(EVENTS, { params }))).results;
    },
    // An old answer is as good as a new one, since the socket brings the rest.
    staleTime: "static",
    gcTime: 30_000,
    retry: false,
  });

/** A session's first events. One large answer comes much sooner than a frame for each event. */
export async function readFirstEvents(id: string, count: number, signal: AbortSignal) {
  const events: SessionEvent[] = [];
  for (let after = 0; after < count; after += EVENTS_A_PAGE) {
    const query = { after, limit: Math.min(EVENTS_A_PAGE, count - after) }; // seq has no gaps
    const page = await unwrap(api.GET(EVENTS, { params: { path: { id }, query }, signal }));
    events.push(...page.results);
  }
  return events;
}
