import { queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import { foundIn } from "@/api/trial";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";
import { t } from "@/i18n";

export type Chat = Schemas["Chat"];
export type ChatSummary = Schemas["ChatSummary"];
export type ChatInput = Body<"/api/chats", "post">;
export type Platform = Chat["platform"];

export const PLATFORMS: Record<Platform, string> = { slack: "Slack", feishu: t("Feishu or Lark") };

export const chatsQuery = queryOptions({
  queryKey: ["chats"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/chats", { params: { query } }))),
});

export function chatQuery(id: string) {
  return queryOptions({
    queryKey: ["chats", id],
    queryFn: () => unwrap(api.GET("/api/chats/{id}", byId(id))),
  });
}

export function useSaveChat(id?: string) {
  return useWrite(chatsQuery.queryKey, (body: ChatInput) =>
    unwrap(
      id ? api.PUT("/api/chats/{id}", { ...byId(id), body }) : api.POST("/api/chats", { body }),
    ),
  );
}

export function useRemoveChat(id: string) {
  return useWrite(chatsQuery.queryKey, () => unwrap(api.DELETE("/api/chats/{id}", byId(id))));
}

export async function testChat(id: string) {
  return foundIn(await unwrap(api.POST("/api/chats/{id}/test", byId(id))));
}
