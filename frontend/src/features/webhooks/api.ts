import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages, byPage } from "@/api/paging";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";
import { t } from "@/i18n";

export type Webhook = Schemas["Webhook"];
export type Delivery = Schemas["WebhookDelivery"];
export type WebhookEvent = Webhook["events"][number];

export const EVENTS: Record<WebhookEvent, string> = {
  "run.finished": t("A run finishes"),
  "approval.waiting": t("An approval waits"),
  "change.committed": t("A change is committed"),
};

const ALL = ["webhooks"];

export const webhooksQuery = queryOptions({
  queryKey: ALL,
  queryFn: () => allPages((query) => unwrap(api.GET("/api/webhooks", { params: { query } }))),
  refetchInterval: 15_000,
});

export function deliveriesQuery(id: string) {
  return infiniteQueryOptions({
    queryKey: [...ALL, id],
    ...byPage((cursor) =>
      unwrap(
        api.GET("/api/webhooks/{id}/deliveries", {
          params: { path: { id }, query: { cursor, limit: 25 } },
        }),
      ),
    ),
    refetchInterval: 2000,
  });
}

export function useAddWebhook() {
  return useWrite(ALL, (body: Body<"/api/webhooks", "post">) =>
    unwrap(api.POST("/api/webhooks", { body })),
  );
}

export function useEditWebhook(id: string) {
  return useWrite(ALL, (body: Partial<Pick<Webhook, "url" | "events" | "enabled">>) =>
    unwrap(api.PATCH("/api/webhooks/{id}", { ...byId(id), body })),
  );
}

export function useRemoveWebhook(id: string) {
  return useWrite(ALL, () => unwrap(api.DELETE("/api/webhooks/{id}", byId(id))));
}

export function useRotateSecret(id: string) {
  return useWrite(ALL, (keep_old_hours: number) =>
    unwrap(api.POST("/api/webhooks/{id}/secret", { ...byId(id), body: { keep_old_hours } })),
  );
}

export function usePing(id: string) {
  return useWrite(ALL, () => unwrap(api.POST("/api/webhooks/{id}/test", byId(id))));
}

export function useRedeliver(id: string, delivery_id: string) {
  return useWrite(ALL, () =>
    unwrap(
      api.POST("/api/webhooks/{id}/deliveries/{delivery_id}/redeliver", {
        params: { path: { id, delivery_id } },
      }),
    ),
  );
}
