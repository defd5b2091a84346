import { queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type Profile = Schemas["Profile"];

export const profilesQuery = queryOptions({
  queryKey: ["profiles"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/agent/profiles", { params: { query } }))),
});

export function useSaveProfile(id?: string) {
  return useWrite(profilesQuery.queryKey, (body: Body<"/api/agent/profiles", "post">) =>
    unwrap(
      id
        ? api.PUT("/api/agent/profiles/{id}", { ...byId(id), body })
        : api.POST("/api/agent/profiles", { body }),
    ),
  );
}

export function useRemoveProfile(id: string) {
  return useWrite(profilesQuery.queryKey, () =>
    unwrap(api.DELETE("/api/agent/profiles/{id}", byId(id))),
  );
}
