import { queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type Server = Schemas["McpServer"];
export type Tool = Schemas["McpTool"];
export type Choice = Pick<Tool, "name" | "digest" | "effect" | "only_reads">;

/** Under the policy's key, since its rules and hooks name these tools. */
const POLICY = ["policy"];

export const serversQuery = queryOptions({
  queryKey: [...POLICY, "mcp"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/mcp/servers", { params: { query } }))),
});

export function useSaveServer(id?: string) {
  return useWrite(POLICY, (body: Body<"/api/mcp/servers", "post">) =>
    unwrap(
      id
        ? api.PUT("/api/mcp/servers/{id}", { ...byId(id), body })
        : api.POST("/api/mcp/servers", { body }),
    ),
  );
}

export function useRemoveServer(id: string) {
  return useWrite(POLICY, () => unwrap(api.DELETE("/api/mcp/servers/{id}", byId(id))));
}

export function useTestServer(id: string) {
  return useWrite(POLICY, () => unwrap(api.POST("/api/mcp/servers/{id}/test", byId(id))));
}

export function useSetTools(id: string) {
  return useWrite(POLICY, (tools: Choice[]) =>
    unwrap(api.PATCH("/api/mcp/servers/{id}/tools", { ...byId(id), body: { tools } })),
  );
}
