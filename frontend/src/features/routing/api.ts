import { queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import type { Body, Model, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type Route = Schemas["Route"];

/** Under the models' key, since a change of theirs can reorder a route or shorten a list. */
export const routesQuery = queryOptions({
  queryKey: ["models", "routes"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/model-routes", { params: { query } }))),
});

/** Null if the repository's code may go to any model. */
export const allowedQuery = (repoId: string) =>
  queryOptions({
    queryKey: ["models", "allowed", repoId],
    queryFn: async () => (await unwrap(api.GET("/api/repos/{id}/models", byId(repoId)))).model_ids,
  });

export const converses = (model: Pick<Model, "api">) => model.api !== "openai-embeddings";

export function useSaveRoute(id?: string) {
  return useWrite(routesQuery.queryKey, (body: Body<"/api/model-routes", "post">) =>
    id
      ? unwrap(api.PATCH("/api/model-routes/{id}", { ...byId(id), body }))
      : unwrap(api.POST("/api/model-routes", { body })),
  );
}

export function useRemoveRoute(id: string) {
  return useWrite(routesQuery.queryKey, () =>
    unwrap(api.DELETE("/api/model-routes/{id}", byId(id))),
  );
}

export function useAllowOnly(repoId: string) {
  return useWrite(allowedQuery(repoId).queryKey, (model_ids: string[] | null) =>
    unwrap(api.PUT("/api/repos/{id}/models", { ...byId(repoId), body: { model_ids } })),
  );
}
