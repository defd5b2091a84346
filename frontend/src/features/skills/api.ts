import { queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type Skill = Schemas["Skill"];
export type SkillSummary = Schemas["SkillSummary"];
export type Template = Schemas["Template"];
export type SlashCommand = Schemas["SlashCommand"];

// One root, since a change to a skill or a template also changes the commands.
const ROOT = ["slash"];

export const skillsQuery = queryOptions({
  queryKey: [...ROOT, "skills"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/skills", { params: { query } }))),
});

/** Never from the cache, since a form starts from it. */
export const skillQuery = (id: string) =>
  queryOptions({
    queryKey: ["skill", id],
    queryFn: () => unwrap(api.GET("/api/skills/{id}", byId(id))),
    gcTime: 0,
  });

export const templatesQuery = queryOptions({
  queryKey: [...ROOT, "templates"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/templates", { params: { query } }))),
});

export const repoCommandsQuery = (id: string, ref = "") =>
  queryOptions({
    queryKey: [...ROOT, "repo", id, ref],
    queryFn: () =>
      unwrap(
        api.GET("/api/repos/{id}/slash-commands", { params: { path: { id }, query: { ref } } }),
      ),
  });

export const sessionCommandsQuery = (id: string) =>
  queryOptions({
    queryKey: [...ROOT, "session", id],
    queryFn: () => unwrap(api.GET("/api/agent/sessions/{id}/slash-commands", byId(id))),
  });

export type CommandsQuery = ReturnType<typeof sessionCommandsQuery>;

export function useSaveSkill(id?: string) {
  return useWrite(ROOT, (body: Body<"/api/skills", "post">) =>
    unwrap(
      id ? api.PUT("/api/skills/{id}", { ...byId(id), body }) : api.POST("/api/skills", { body }),
    ),
  );
}

export function useRemoveSkill(id: string) {
  return useWrite(ROOT, () => unwrap(api.DELETE("/api/skills/{id}", byId(id))));
}

export function useSaveTemplate(id?: string) {
  return useWrite(ROOT, ({ shared, ...body }: Body<"/api/templates", "post">) =>
    unwrap(
      id
        ? api.PUT("/api/templates/{id}", { ...byId(id), body })
        : api.POST("/api/templates", { body: { ...body, shared } }),
    ),
  );
}

export function useRemoveTemplate(id: string) {
  return useWrite(ROOT, () => unwrap(api.DELETE("/api/templates/{id}", byId(id))));
}
