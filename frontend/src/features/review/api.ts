import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import type { Change, ChangedFile } from "@/api/types";

export const CHANGES = ["change"];
export const INBOX = ["inbox"];

const itself = <Data>(data: Data) => data;

/** For what follows from a change: read again when `stamp` differs, and shown meanwhile. */
export function following<Data>(
  change: Change,
  name: string,
  stamp: unknown,
  read: () => Promise<Data>,
) {
  return queryOptions({
    queryKey: ["review", change.id, name, stamp],
    queryFn: read,
    placeholderData: keepPreviousData,
    // What is selected keeps its identity across stamps, so an equal answer draws nothing again.
    select: itself<Data>,
    gcTime: 0,
  });
}

/** Differs when hunks come or go, and not when they are decided. */
export const stampOf = (change: Change) => change.files.map(({ stamp }) => stamp).join("");

export const reasonsQuery = (change: Change, stamp: string) =>
  following(change, "reasons", stamp, async () => {
    const { results } = await unwrap(api.GET("/api/changes/{id}/reasons", byId(change.id)));
    return new Map(results.map((reason) => [reason.step, reason]));
  });

export const contentQuery = (id: string, { path, blob }: ChangedFile) =>
  queryOptions({
    queryKey: ["blob", id, blob],
    queryFn: async () => {
      const params = { path: { id }, query: { path } };
      const file = await unwrap(api.GET("/api/changes/{id}/file", { params }));
      return [file.blob, (file.content ?? "").replace(/\n$/, "").split("\n")] as const;
    },
    staleTime: Infinity,
  });

/** The session's changes, newest first. The first is its open one. */
export const commitsQuery = (session_id: string) =>
  queryOptions({
    queryKey: ["commits", session_id],
    queryFn: () =>
      allPages((page) =>
        unwrap(api.GET("/api/changes", { params: { query: { ...page, session_id } } })),
      ),
    refetchInterval: ({ state }) =>
      state.data?.some((change) => change.pull_request?.problem) ? 10_000 : false,
  });

export const inboxQuery = queryOptions({
  queryKey: INBOX,
  queryFn: () => allPages((query) => unwrap(api.GET("/api/reviews", { params: { query } }))),
  refetchInterval: 15_000,
});

export function patchAddress(id: string, onlyAccepted: boolean): string {
  return `/api/changes/${id}/patch?only_accepted=${onlyAccepted}`;
}
