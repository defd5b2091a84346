import {
  type QueryClient,
  queryOptions,
  useMutation,
  useMutationState,
  useQueryClient,
} from "@tanstack/react-query";
import { useMemo } from "react";
import { api, byId, unwrap } from "@/api/client";
import type { Change, ChangedFile, Decision } from "@/api/types";
import { toastError } from "@/ui/toastError";
import { hunksOf, inTreeOrder } from "./hunks";

/** Even folded, these fill a screen. The rest are read and laid out once it has been drawn. */
export const FIRST_FILES = 40;

const keyOf = (id: string) => ["change", id];

/** The change as it is after an answer, which may be only a delta, and may come late. */
export function merged(held: Change | undefined, news: Change): Change {
  if (held && news.revision < held.revision) return held;
  if (!held || !news.delta) return { ...news, files: inTreeOrder(news.files) };
  const files = new Map([...held.files, ...news.files].map((file) => [file.id, file]));
  return { ...news, files: inTreeOrder([...files.values()]), hidden_files: held.hidden_files };
}

const heldBy = (queries: QueryClient, id: string) => queries.getQueryData<Change>(keyOf(id));

/** A delta is of no use on top of only the first files. */
function since(queries: QueryClient, id: string) {
  const held = heldBy(queries, id);
  const query = { since: held?.more_files ? undefined : held?.revision };
  return { params: { ...byId(id).params, query } };
}

export const changeQuery = (id: string) =>
  queryOptions({
    queryKey: keyOf(id),
    queryFn: async ({ client }) => {
      const first = { params: { ...byId(id).params, query: { first: FIRST_FILES } } };
      const extent = heldBy(client, id) ? since(client, id) : first;
      const news = await unwrap(api.GET("/api/changes/{id}", extent));
      return merged(heldBy(client, id), news);
    },
    // Each visit reads all of it, since a delta says nothing of rights that have changed.
    gcTime: 0,
  });

export interface Verdict {
  hunks: string[];
  decision: Decision;
}

/** Decides hunks by id, so one that arrives after the click is never decided unseen. */
export function useDecide(id: string) {
  const queries = useQueryClient();
  return useMutation({
    mutationKey: ["decide", id],
    scope: { id },
    mutationFn: (body: Verdict) =>
      unwrap(api.POST("/api/changes/{id}/decisions", { ...since(queries, id), body })),
    onSuccess: (news) => queries.setQueryData<Change>(keyOf(id), (held) => merged(held, news)),
    onError: (error) => {
      toastError(error);
      // Not awaited: with the server out of reach, the decision would go on showing as made.
      void queries.invalidateQueries({ queryKey: keyOf(id) });
    },
  });
}

const underWay = (id: string) => ({ mutationKey: ["decide", id], status: "pending" as const });

/** Each hunk's decision at this instant, which may be ahead of what has been drawn. */
export function decisionsNow(queries: QueryClient, id: string): Map<string, Decision> {
  const now = new Map(hunksOf(heldBy(queries, id)?.files ?? []).map((h) => [h.id, h.decision]));
  for (const { state } of queries.getMutationCache().findAll(underWay(id))) {
    const { hunks, decision } = state.variables as Verdict;
    for (const hunk of hunks) now.set(hunk, decision);
  }
  return now;
}

/** A decision shows at once. The server's answer, or its refusal, settles it. */
export function useDecidedFiles(change: Change): { files: ChangedFile[]; deciding: boolean } {
  const verdicts = useMutationState({
    filters: underWay(change.id),
    select: (mutation) => mutation.state.variables as Verdict,
  });
  const files = useMemo(() => {
    const wanted = new Map(verdicts.flatMap((v) => v.hunks.map((id) => [id, v.decision])));
    return change.files.map((file) => {
      if (!file.hunks.some(({ id }) => wanted.has(id))) return file;
      const hunks = file.hunks.map((hunk) => {
        const decision = wanted.get(hunk.id);
        return decision ? { ...hunk, decision } : hunk;
      });
      return { ...file, hunks };
    });
  }, [change.files, verdicts]);
  return { files, deciding: verdicts.length > 0 };
}
