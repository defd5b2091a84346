import { queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import { foundIn } from "@/api/trial";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type Database = Schemas["Database"];
export type DatabaseInput = Body<"/api/databases", "post">;

export const KINDS = { postgresql: "PostgreSQL", sqlite: "SQLite" };

export const databasesQuery = queryOptions({
  queryKey: ["databases"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/databases", { params: { query } }))),
});

export function useSaveDatabase(id?: string) {
  return useWrite(databasesQuery.queryKey, (body: DatabaseInput) =>
    unwrap(
      id
        ? api.PUT("/api/databases/{id}", { ...byId(id), body })
        : api.POST("/api/databases", { body }),
    ),
  );
}

export function useRemoveDatabase(id: string) {
  return useWrite(databasesQuery.queryKey, () =>
    unwrap(api.DELETE("/api/databases/{id}", byId(id))),
  );
}

export async function testDatabase(id: string) {
  return foundIn(await unwrap(api.POST("/api/databases/{id}/test", byId(id))));
}
