import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages, byPage } from "@/api/paging";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type Hold = Schemas["Hold"];
export type Erasure = Schemas["Erasure"];

const ERASING_POLL_MS = 1000;

export const retentionQuery = queryOptions({
  queryKey: ["retention"],
  queryFn: () => unwrap(api.GET("/api/retention")),
});

export const holdsQuery = queryOptions({
  queryKey: ["holds"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/holds", { params: { query } }))),
});

export const erasuresQuery = infiniteQueryOptions({
  queryKey: ["erasures"],
  ...byPage((cursor) =>
    unwrap(api.GET("/api/erasures", { params: { query: { cursor, limit: 20 } } })),
  ),
  refetchInterval: ({ state }) =>
    state.data?.pages.some((page) => page.results.some(({ ended_at }) => !ended_at))
      ? ERASING_POLL_MS
      : false,
});

export function useSetRetention() {
  return useWrite(retentionQuery.queryKey, (days: number | null) =>
    unwrap(api.PUT("/api/retention", { body: { days } })),
  );
}

export function usePlaceHold() {
  return useWrite(holdsQuery.queryKey, (body: Body<"/api/holds", "post">) =>
    unwrap(api.POST("/api/holds", { body })),
  );
}

export function useReleaseHold(id: string) {
  return useWrite(holdsQuery.queryKey, () => unwrap(api.DELETE("/api/holds/{id}", byId(id))));
}

export function useErase() {
  return useWrite(erasuresQuery.queryKey, (body: Body<"/api/erasures", "post">) =>
    unwrap(api.POST("/api/erasures", { body })),
  );
}
