import { infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { byPage } from "@/api/paging";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type Memory = Schemas["Memory"];

const MEMORIES = ["memories"];

export const memoriesQuery = (waiting: boolean, q = "") =>
  infiniteQueryOptions({
    queryKey: [...MEMORIES, "list", waiting, q],
    ...byPage((cursor) =>
      unwrap(api.GET("/api/memories", { params: { query: { waiting, q, cursor, limit: 50 } } })),
    ),
    placeholderData: keepPreviousData,
  });

/** Null once it is deleted. */
export const memoryQuery = (id: string) =>
  queryOptions({
    queryKey: [...MEMORIES, id],
    async queryFn() {
      const answer = api.GET("/api/memories/{id}", byId(id));
      return (await answer).response.status === 404 ? null : unwrap(answer);
    },
  });

export function useWriteMemory() {
  return useWrite(MEMORIES, (body: Body<"/api/memories", "post">) =>
    unwrap(api.POST("/api/memories", { body })),
  );
}

export function useChangeMemory(id: string) {
  return useWrite(MEMORIES, (body: Body<"/api/memories/{id}", "patch">) =>
    unwrap(api.PATCH("/api/memories/{id}", { ...byId(id), body })),
  );
}

export function useForget(id: string) {
  return useWrite(MEMORIES, () => unwrap(api.DELETE("/api/memories/{id}", byId(id))));
}
