import {
  infiniteQueryOptions,
  keepPreviousData,
  queryOptions,
  useMutation,
  useQueryClient,
} from "@tanstack/react-query";
import { useNavigate } from "react-router";
import { api, byId, unwrap } from "@/api/client";
import { saveAs } from "@/api/download";
import { byPage } from "@/api/paging";
import type { Body, Session } from "@/api/types";
import { type Attachment, idsOf, writeAttached } from "@/features/attachments/api";
import { useCan, useMe } from "@/features/auth/me";
import { rememberPicks } from "@/features/conversation/mentions";
import type { Goal } from "@/features/goals/GoalButton";
import { toastError } from "@/ui/toastError";
import { writeDraft } from "@/ui/useDraft";

export type Scope = "mine" | "all";

export const SESSION_LISTS = ["sessions"];

/** Only the open session has a socket, so a list polls while any of its runs is going. */
const LIST_POLL_MS = 5000;
const SESSIONS_A_PAGE = 30;

export const isActive = (session: Session) => session.status !== "idle";

export const promptDraftKey = (sessionId: string) => `prompt:${sessionId}`;
export const goalDraftKey = (box: string) => `goal:${box}`;

/** Whether the member may speak in the session, and manage it. */
export function useIsMine(session: Session): boolean {
  const canWork = useCan("work");
  return useMe().member.id === session.member_id && canWork;
}

/** A search also finds archived sessions. */
export const sessionsQuery = (scope: Scope, filter: { q?: string; archived?: true } = {}) =>
  infiniteQueryOptions({
    queryKey: [...SESSION_LISTS, scope, filter],
    ...byPage((cursor) =>
      unwrap(
        api.GET("/api/agent/sessions", {
          params: { query: { scope, cursor, limit: SESSIONS_A_PAGE, ...filter } },
        }),
      ),
    ),
    placeholderData: keepPreviousData,
    // Listing other people's sessions is recorded, so only one's own are refreshed unasked.
    refetchOnWindowFocus: scope === "mine",
    refetchInterval: ({ state }) =>
      scope === "mine" && state.data?.pages.some((page) => page.results.some(isActive))
        ? LIST_POLL_MS
        : false,
  });

export const sessionQuery = (id: string) =>
  queryOptions({
    queryKey: ["session", id],
    queryFn: () => unwrap(api.GET("/api/agent/sessions/{id}", byId(id))),
    // Its events say when it is stale, and each read of someone else's is recorded.
    refetchOnWindowFocus: false,
  });

export const sandboxQuery = queryOptions({
  queryKey: ["sandbox"],
  queryFn: () => unwrap(api.GET("/api/sandbox")),
  staleTime: 60_000,
});

export function startRun(
  id: string,
  prompt: string,
  focus: string[],
  goal?: Goal,
  attachment_ids?: string[],
) {
  return unwrap(
    api.POST("/api/agent/sessions/{id}/run", {
      ...byId(id),
      body: { prompt, focus, goal, attachment_ids },
    }),
  );
}

export function useUpdateSession(id: string) {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (body: Body<"/api/agent/sessions/{id}", "patch">) =>
      unwrap(api.PATCH("/api/agent/sessions/{id}", { ...byId(id), body })),
    onSuccess(session) {
      queries.setQueryData(sessionQuery(id).queryKey, session);
      queries.invalidateQueries({ queryKey: SESSION_LISTS });
    },
  });
}

export function deleteSession(id: string) {
  return unwrap(api.DELETE("/api/agent/sessions/{id}", byId(id)));
}

export async function exportSession(id: string, name: string) {
  const file = await unwrap(
    api.GET("/api/agent/sessions/{id}/export", { ...byId(id), parseAs: "blob" }),
  );
  saveAs(file, `${name}.md`);
}

interface NewSession extends Body<"/api/agent/sessions", "post"> {
  prompt?: string;
  focus?: string[];
  goal?: Goal;
  files?: Attachment[];
}

/** Creates a session, runs its first prompt if there is one, and opens it. */
export function useStartSession(onStarted?: () => void) {
  const navigate = useNavigate();
  const queries = useQueryClient();
  return useMutation({
    mutationFn: async ({ prompt, focus = [], goal, files, ...body }: NewSession) => {
      const session = await unwrap(api.POST("/api/agent/sessions", { body }));
      if (!prompt) return session;
      // The session exists now, so a refused prompt waits in its box rather than making another.
      await startRun(session.id, prompt, focus, goal, idsOf(files)).catch((error: Error) => {
        writeAttached(promptDraftKey(session.id), files);
        writeDraft(goalDraftKey(session.id), goal ? JSON.stringify(goal) : "");
        writeDraft(promptDraftKey(session.id), prompt);
        rememberPicks(promptDraftKey(session.id), prompt, focus);
        toastError(error);
      });
      return session;
    },
    onSuccess: async (session) => {
      queries.invalidateQueries({ queryKey: SESSION_LISTS });
      await navigate(`/sessions/${session.id}`);
      onStarted?.();
    },
  });
}
