import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import { foundIn } from "@/api/trial";
import type { Body, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type GitHost = Schemas["GitHost"];
export type Kind = GitHost["kind"];
export type Tie = Schemas["Tie"];
export type PullRequest = Schemas["PullRequest"];

const HOSTS = ["git-hosts"];

export const hostsQuery = queryOptions({
  queryKey: [...HOSTS, "all"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/git-hosts", { params: { query } }))),
});

export function useAddHost() {
  return useWrite(HOSTS, (body: Body<"/api/git-hosts", "post">) =>
    unwrap(api.POST("/api/git-hosts", { body })),
  );
}

export function useUpdateHost(id: string) {
  return useWrite(HOSTS, (body: Body<"/api/git-hosts/{id}", "patch">) =>
    unwrap(api.PATCH("/api/git-hosts/{id}", { ...byId(id), body })),
  );
}

export function useRemoveHost(id: string) {
  return useWrite(HOSTS, () => unwrap(api.DELETE("/api/git-hosts/{id}", byId(id))));
}

/** Each asking spends some of the host's rate limit, so it is not repeated unbidden. */
export const hostedReposQuery = (id: string, q: string) =>
  queryOptions({
    queryKey: ["hosted-repos", id, q],
    queryFn: async () =>
      foundIn(
        await unwrap(
          api.GET("/api/git-hosts/{id}/repos", { params: { path: { id }, query: { q } } }),
        ),
      ),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    retry: false,
    gcTime: 0,
  });

export async function fetchTie(repoId: string) {
  return (await unwrap(api.GET("/api/repos/{id}/git-host", byId(repoId)))).git_host;
}

export const tieQuery = (repoId: string) =>
  queryOptions({ queryKey: [...HOSTS, "tie", repoId], queryFn: () => fetchTie(repoId) });

export function useSetTie(repoId: string) {
  return useWrite(HOSTS, (body: Body<"/api/repos/{id}/git-host", "put">) =>
    unwrap(api.PUT("/api/repos/{id}/git-host", { ...byId(repoId), body })),
  );
}

export async function renewWebhook(repoId: string) {
  return (await unwrap(api.POST("/api/repos/{id}/git-host/webhook", byId(repoId)))).git_host;
}

export function useRenewWebhook(repoId: string) {
  return useWrite(HOSTS, () => renewWebhook(repoId));
}
