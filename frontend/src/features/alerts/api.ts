import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { byPage } from "@/api/paging";
import type { Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type Alert = Schemas["Alert"];

export const MOST_COUNTED = 9;

export const alertsQuery = infiniteQueryOptions({
  queryKey: ["alerts", "all"],
  ...byPage((cursor) =>
    unwrap(api.GET("/api/alerts", { params: { query: { cursor, limit: 50 } } })),
  ),
  refetchInterval: 15_000,
});

/** The newest that the member has not seen. */
export const unseenQuery = queryOptions({
  queryKey: ["alerts", "unseen"],
  queryFn: () => unwrap(api.GET("/api/alerts", { params: { query: { limit: MOST_COUNTED + 1 } } })),
  select: ({ results }) => results.filter((alert) => !alert.seen),
  refetchInterval: 15_000,
});

export function useMarkSeen() {
  return useWrite(["alerts"], () => unwrap(api.POST("/api/alerts/seen")));
}
