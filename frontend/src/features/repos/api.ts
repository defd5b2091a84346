import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import type { Body, Grant, Repository } from "@/api/types";
import { useWrite } from "@/api/useWrite";
import { t } from "@/i18n";

export type Level = Grant["level"];

/** Each level includes those before it. */
export const LEVELS: { level: Level; label: string }[] = [
  { level: "read", label: t("Read: browses the code") },
  { level: "propose", label: t("Propose: also runs agents") },
  { level: "commit", label: t("Commit: also commits") },
  { level: "admin", label: t("Admin: also changes settings") },
];

export function holds(repo: Repository, wanted: Level): boolean {
  const rank = (level: Level | null) => LEVELS.findIndex((each) => each.level === level);
  return rank(repo.level) >= rank(wanted);
}

const REPOS = ["repos"];
const SYNC_POLL_MS = 700;

export const reposQuery = queryOptions({
  queryKey: [...REPOS, "all"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/repos", { params: { query } }))),
  refetchInterval: ({ state }) =>
    state.data?.some(({ status }) => status === "syncing") ? SYNC_POLL_MS : false,
});

export const repoQuery = (id: string) =>
  queryOptions({
    queryKey: [...REPOS, id],
    queryFn: () => unwrap(api.GET("/api/repos/{id}", byId(id))),
    refetchInterval: ({ state }) => (state.data?.status === "syncing" ? SYNC_POLL_MS : false),
  });

export const branchesQuery = (id: string) =>
  queryOptions({
    queryKey: ["branches", id],
    queryFn: async () => (await unwrap(api.GET("/api/repos/{id}/branches", byId(id)))).results,
  });

export function useConnectRepo() {
  return useWrite(REPOS, (body: Body<"/api/repos", "post">) =>
    unwrap(api.POST("/api/repos", { body })),
  );
}

export function useUpdateRepo(id: string) {
  return useWrite(REPOS, (body: Body<"/api/repos/{id}", "patch">) =>
    unwrap(api.PATCH("/api/repos/{id}", { ...byId(id), body })),
  );
}

/** Works a change out from the settings as they are now, so that a colleague's edit is not lost. */
export function useEditRepo(id: string) {
  const update = useUpdateRepo(id);
  return async (edit: (now: Repository) => Body<"/api/repos/{id}", "patch">) =>
    update.mutateAsync(edit(await unwrap(api.GET("/api/repos/{id}", byId(id)))));
}

export function useSyncRepo(id: string) {
  return useWrite(REPOS, () => unwrap(api.POST("/api/repos/{id}/sync", byId(id))));
}

export function useRemoveRepo(id: string) {
  return useWrite(reposQuery.queryKey, () => unwrap(api.DELETE("/api/repos/{id}", byId(id))));
}

export const grantsQuery = (id: string) =>
  queryOptions({
    queryKey: ["grants", id],
    queryFn: async () => (await unwrap(api.GET("/api/repos/{id}/grants", byId(id)))).results,
  });

export function useSetGrant(id: string) {
  return useWrite(grantsQuery(id).queryKey, (body: Body<"/api/repos/{id}/grants", "post">) =>
    unwrap(api.POST("/api/repos/{id}/grants", { ...byId(id), body })),
  );
}

export function useRevokeGrant(id: string, grant_id: string) {
  const params = { path: { id, grant_id } };
  return useWrite(grantsQuery(id).queryKey, () =>
    unwrap(api.DELETE("/api/repos/{id}/grants/{grant_id}", { params })),
  );
}

export const pathRulesQuery = (id: string) =>
  queryOptions({
    queryKey: ["path-rules", id],
    queryFn: () =>
      allPages((query) =>
        unwrap(api.GET("/api/repos/{id}/path-rules", { params: { path: { id }, query } })),
      ),
  });

export function useSavePathRule(id: string, rule_id?: string) {
  return useWrite(pathRulesQuery(id).queryKey, (body: Body<"/api/repos/{id}/path-rules", "post">) =>
    unwrap(
      rule_id
        ? api.PUT("/api/repos/{id}/path-rules/{rule_id}", {
            params: { path: { id, rule_id } },
            body,
          })
        : api.POST("/api/repos/{id}/path-rules", { ...byId(id), body }),
    ),
  );
}

export function useRemovePathRule(id: string, rule_id: string) {
  const params = { path: { id, rule_id } };
  return useWrite(pathRulesQuery(id).queryKey, () =>
    unwrap(api.DELETE("/api/repos/{id}/path-rules/{rule_id}", { params })),
  );
}

/** What to preview: whose view, and any unsaved rule to try. */
export type Question = Omit<Body<"/api/repos/{id}/preview/tree", "post">, "path">;

/** Kept under the rules' key, so that saving a rule refreshes it. */
export const treePreviewQuery = (id: string, question: Question, path: string) =>
  queryOptions({
    queryKey: [...pathRulesQuery(id).queryKey, "tree", question, path],
    queryFn: () =>
      unwrap(
        api.POST("/api/repos/{id}/preview/tree", { ...byId(id), body: { ...question, path } }),
      ),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

export const pathPreviewQuery = (id: string, question: Question, path: string) =>
  queryOptions({
    queryKey: [...pathRulesQuery(id).queryKey, "path", question, path],
    queryFn: () =>
      unwrap(
        api.POST("/api/repos/{id}/preview/path", { ...byId(id), body: { ...question, path } }),
      ),
    gcTime: 0,
  });
