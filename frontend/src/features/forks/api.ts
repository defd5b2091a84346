import { queryOptions, useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "react-router";
import { api, byId, unwrap } from "@/api/client";
import type { Body } from "@/api/types";
import { readFirstEvents } from "@/features/conversation/api";
import { SESSION_LISTS } from "@/features/sessions/api";
import { toastError } from "@/ui/toastError";

/** Opens the fork, once `prepare` has seen its id. With no `seq` it is of the session as it stands. */
export function useFork(id: string) {
  const [navigate, queries] = [useNavigate(), useQueryClient()];
  return useMutation({
    mutationFn: ({ seq }: { seq?: number; prepare?(id: string): void }) =>
      unwrap(api.POST("/api/agent/sessions/{id}/fork", { ...byId(id), body: { seq } })),
    async onSuccess(fork, { prepare }) {
      prepare?.(fork.id);
      queries.invalidateQueries({ queryKey: SESSION_LISTS });
      await navigate(`/sessions/${fork.id}`);
    },
    onError: toastError,
  });
}

export function rewind(id: string, body: Body<"/api/agent/sessions/{id}/rewind", "post">) {
  return unwrap(api.POST("/api/agent/sessions/{id}/rewind", { ...byId(id), body }));
}

// Each read of someone else's session is recorded, so none of these is repeated unasked.
const UNASKED = { refetchOnWindowFocus: false, gcTime: 0 };

export const relativesQuery = (id: string) =>
  queryOptions({
    queryKey: ["relatives", id],
    queryFn: async () =>
      (await unwrap(api.GET("/api/agent/sessions/{id}/relatives", byId(id)))).results,
    ...UNASKED,
  });

async function readSide(id: string, signal: AbortSignal) {
  const session = await unwrap(api.GET("/api/agent/sessions/{id}", byId(id)));
  return { session, events: await readFirstEvents(id, session.last_seq, signal) };
}

export const comparisonQuery = (id: string, other_id: string) =>
  queryOptions({
    queryKey: ["comparison", id, other_id],
    queryFn: async ({ signal }) => {
      const params = { path: { id, other_id } };
      const [compared, left, right] = await Promise.all([
        unwrap(api.GET("/api/agent/sessions/{id}/compare/{other_id}", { params, signal })),
        readSide(id, signal),
        readSide(other_id, signal),
      ]);
      return { ...compared, left, right };
    },
    ...UNASKED,
  });
