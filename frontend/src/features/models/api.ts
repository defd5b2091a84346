import { queryOptions, useMutation } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type NewModel = Body<"/api/models", "post">;
export type Connection = Body<"/api/model-setup/available", "post">;
export type Preset = Schemas["Preset"];
export type Facts = Schemas["Facts"];
export type Diagnosis = Schemas["Diagnosis"];

export const modelsQuery = queryOptions({
  queryKey: ["models"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/models", { params: { query } }))),
});

export const presetsQuery = queryOptions({
  queryKey: ["model-presets"],
  queryFn: async () => (await unwrap(api.GET("/api/model-setup/presets"))).results,
  staleTime: Number.POSITIVE_INFINITY,
});

export const factsQuery = (preset: Preset["id"], model: string) =>
  queryOptions({
    queryKey: ["model-facts", preset, model],
    queryFn: () =>
      unwrap(api.GET("/api/model-setup/facts", { params: { query: { preset, model } } })),
    enabled: model !== "",
  });

export const healthQuery = (id: string) =>
  queryOptions({
    queryKey: ["models", "health", id],
    queryFn: () => unwrap(api.GET("/api/models/{id}/health", byId(id))),
    refetchInterval: 60_000,
  });

/** With no id, it adds one. */
export function useSaveModel(id?: string) {
  return useWrite(modelsQuery.queryKey, (body: NewModel) =>
    id
      ? unwrap(api.PATCH("/api/models/{id}", { ...byId(id), body }))
      : unwrap(api.POST("/api/models", { body })),
  );
}

export function useMakeDefault(id: string) {
  return useWrite(modelsQuery.queryKey, () =>
    unwrap(api.PATCH("/api/models/{id}", { ...byId(id), body: { is_default: true } })),
  );
}

export function useRemoveModel(id: string) {
  return useWrite(modelsQuery.queryKey, () => unwrap(api.DELETE("/api/models/{id}", byId(id))));
}

export function useTestModel() {
  return useWrite(["models", "health"], (id: string) =>
    unwrap(api.POST("/api/models/{id}/test", byId(id))),
  );
}

/** This and the next use what is not saved yet, with the stored secrets of the model `id`. */
export function useTestDraft(id?: string) {
  return useMutation({
    mutationFn: (body: NewModel) =>
      id
        ? unwrap(api.POST("/api/models/{id}/test", { ...byId(id), body }))
        : unwrap(api.POST("/api/model-setup/test", { body })),
  });
}

export function useOffer(id?: string) {
  return useMutation({
    mutationFn: (body: Connection) =>
      id
        ? unwrap(api.POST("/api/models/{id}/available", { ...byId(id), body }))
        : unwrap(api.POST("/api/model-setup/available", { body })),
  });
}
