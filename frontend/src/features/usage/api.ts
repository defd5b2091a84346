import { infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { download } from "@/api/download";
import { byPage, nextCursor } from "@/api/paging";
import type { Schemas } from "@/api/types";

export type Totals = Schemas["UsageTotals"];
export type UsageRow = Schemas["UsageRow"];
export type ModelCall = Schemas["ModelCall"];

export const SUBJECTS = ["model", "member", "repo", "session"] as const;
export type Subject = (typeof SUBJECTS)[number];

export type UsageFilter = { since: string; until: string; time_zone: string } & {
  [Kind in Subject as `${Kind}_id`]?: string;
};

export const MOST_DAYS = 1000;
const GROUPS_AT_ONCE = 8;
const CALLS_AT_ONCE = 25;

export const daysQuery = (filter: UsageFilter) =>
  queryOptions({
    queryKey: ["usage", "day", filter],
    queryFn: async () => {
      const query = { ...filter, group_by: "day", limit: MOST_DAYS } as const;
      return { ...(await unwrap(api.GET("/api/usage", { params: { query } }))), filter };
    },
    placeholderData: keepPreviousData,
  });

export const groupsQuery = (group_by: Subject, filter: UsageFilter) =>
  infiniteQueryOptions({
    queryKey: ["usage", group_by, filter],
    queryFn: ({ pageParam: cursor }) => {
      const query = { ...filter, group_by, cursor, limit: GROUPS_AT_ONCE * (cursor ? 4 : 1) };
      return unwrap(api.GET("/api/usage", { params: { query } }));
    },
    initialPageParam: 0,
    getNextPageParam: (page) => Number(nextCursor(page)) || undefined,
    select: (data) => data.pages.flatMap((page) => page.results),
    placeholderData: keepPreviousData,
    // Reading the titles of others' sessions is recorded.
    refetchOnWindowFocus: group_by !== "session",
  });

export const CALL_FILTERS = {
  all: {},
  failed: { outcome: "failed" },
  aborted: { outcome: "aborted" },
  estimated: { estimated: true },
} as const;

export const callsQuery = (filter: UsageFilter, which: keyof typeof CALL_FILTERS) =>
  infiniteQueryOptions({
    queryKey: ["usage", "calls", filter, which],
    ...byPage((cursor) => {
      const query = { ...filter, ...CALL_FILTERS[which], cursor, limit: CALLS_AT_ONCE };
      return unwrap(api.GET("/api/usage/calls", { params: { query } }));
    }),
    placeholderData: keepPreviousData,
  });

export function exportUsage(filter: UsageFilter, group_by?: Subject | "day") {
  download("/api/usage/export", { ...filter, group_by });
}
