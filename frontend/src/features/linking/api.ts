import { queryOptions, useMutation } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import type { Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type LinkedAccount = Schemas["LinkedAccount"];

export const linksQuery = queryOptions({
  queryKey: ["linked-accounts"],
  queryFn: () =>
    allPages((query) => unwrap(api.GET("/api/linked-accounts", { params: { query } }))),
});

export function useLinkCode() {
  return useMutation({
    mutationFn: (member_id: string) =>
      unwrap(api.POST("/api/linked-accounts/codes", { body: { member_id } })),
  });
}

export function useUnlink(id: string) {
  return useWrite(linksQuery.queryKey, () =>
    unwrap(api.DELETE("/api/linked-accounts/{id}", byId(id))),
  );
}
