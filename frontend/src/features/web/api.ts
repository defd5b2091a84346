import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { foundIn } from "@/api/trial";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type WebAccess = Omit<Schemas["WebAccess"], "search_key">;

export const webQuery = queryOptions({
  queryKey: ["web"],
  queryFn: () => unwrap(api.GET("/api/web")),
});

export function useUpdateWeb() {
  return useWrite(webQuery.queryKey, (body: Body<"/api/web", "patch">) =>
    unwrap(api.PATCH("/api/web", { body })),
  );
}

export async function testFetch(url: string) {
  return foundIn(await unwrap(api.POST("/api/web/test-fetch", { body: { url } })));
}

export async function testSearch(query: string) {
  return foundIn(await unwrap(api.POST("/api/web/test-search", { body: { query } })));
}
