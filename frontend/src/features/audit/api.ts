import { infiniteQueryOptions, queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { saveAs } from "@/api/download";
import { byPage } from "@/api/paging";
import type { Schemas } from "@/api/types";
import { membersQuery } from "@/features/people/api";

export interface AuditFilter {
  run_id?: string;
  type?: string;
  tool?: string;
  actor?: string;
  since?: string;
  until?: string;
}

export type Story = Schemas["Story"];

const PAGE_SIZE = 50;

/** Reading the record is itself recorded, so it is read when asked for and never on its own. */
export const ON_REQUEST = {
  refetchOnWindowFocus: false,
  refetchOnReconnect: false,
  retry: false,
  gcTime: 0,
};

export const recordsQuery = (filter: AuditFilter) =>
  infiniteQueryOptions({
    queryKey: ["audit", filter],
    ...byPage((cursor) => {
      const query = { ...filter, cursor, order: "desc", limit: PAGE_SIZE } as const;
      return unwrap(api.GET("/api/audit", { params: { query } }));
    }),
    ...ON_REQUEST,
  });

export const storyQuery = (runId: string) =>
  queryOptions({
    queryKey: ["story", runId],
    queryFn: () => unwrap(api.GET("/api/audit/runs/{id}", byId(runId))),
    ...ON_REQUEST,
  });

/** Falls back on the id, as for a member who has been removed. */
export function useActorName(): (id: string) => string {
  const { data: members } = useQuery({ ...membersQuery, refetchOnMount: false });
  return (id) => members?.find((member) => member.id === id)?.username ?? id;
}

export const recordTypesQuery = queryOptions({
  queryKey: ["audit-types"],
  queryFn: async () => (await unwrap(api.GET("/api/audit/types"))).results,
});

export function useSaveBundle(runId: string) {
  return useMutation({
    mutationFn: async () => {
      const asked = api.GET("/api/audit/runs/{id}/bundle", { ...byId(runId), parseAs: "blob" });
      saveAs(await unwrap(asked), `run-${runId}.bundle.jsonl`);
    },
  });
}
