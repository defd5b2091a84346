import { infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages, byPage } from "@/api/paging";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type Automation = Schemas["Automation"];
export type Kind = Automation["kind"];
export type Firing = Schemas["Firing"];
export type BilledFiring = Schemas["BilledFiring"];

const AUTOMATIONS = ["automations"];
const POLL_MS = 5000;

export const automationsQuery = queryOptions({
  queryKey: [...AUTOMATIONS, "all"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/automations", { params: { query } }))),
  refetchInterval: POLL_MS,
});

export const automationQuery = (id: string) =>
  queryOptions({
    queryKey: [...AUTOMATIONS, id],
    queryFn: () => unwrap(api.GET("/api/automations/{id}", byId(id))),
    refetchInterval: POLL_MS,
  });

export const historyQuery = (id: string) =>
  infiniteQueryOptions({
    queryKey: [...AUTOMATIONS, id, "history"],
    ...byPage((cursor) =>
      unwrap(
        api.GET("/api/automations/{id}/history", {
          params: { path: { id }, query: { cursor, limit: 30 } },
        }),
      ),
    ),
    refetchInterval: POLL_MS,
  });

export const previewQuery = (cron: string, time_zone: string) =>
  queryOptions({
    queryKey: ["timetable", cron, time_zone],
    queryFn: () =>
      unwrap(api.GET("/api/automations/preview", { params: { query: { cron, time_zone } } })),
    enabled: cron !== "",
    placeholderData: keepPreviousData,
    retry: false,
  });

export function useCreateAutomation() {
  return useWrite(AUTOMATIONS, (body: Body<"/api/automations", "post">) =>
    unwrap(api.POST("/api/automations", { body })),
  );
}

export function useUpdateAutomation(id: string) {
  return useWrite(AUTOMATIONS, (body: Body<"/api/automations/{id}", "patch">) =>
    unwrap(api.PATCH("/api/automations/{id}", { ...byId(id), body })),
  );
}

export function useRemoveAutomation(id: string) {
  return useWrite(automationsQuery.queryKey, () =>
    unwrap(api.DELETE("/api/automations/{id}", byId(id))),
  );
}

export function useRunNow(id: string) {
  return useWrite(AUTOMATIONS, (payload: string) =>
    unwrap(api.POST("/api/automations/{id}/run", { ...byId(id), body: { payload } })),
  );
}

export function useRotateSecret(id: string) {
  return useWrite(AUTOMATIONS, (keep_old_hours: number) =>
    unwrap(api.POST("/api/automations/{id}/secret", { ...byId(id), body: { keep_old_hours } })),
  );
}
