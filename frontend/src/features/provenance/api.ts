import { queryOptions, useMutation } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { saveAs } from "@/api/download";
import type { Schemas } from "@/api/types";
import { ON_REQUEST } from "@/features/audit/api";

export type Provenance = Schemas["Provenance"] & Partial<Schemas["CommitStory"]>;
export type Blamed = Schemas["Blamed"];

/** With `path`, each run says whether it edited that file. */
export const provenanceQuery = (id: string, path?: string) =>
  queryOptions({
    queryKey: ["provenance", id, path],
    queryFn: (): Promise<Provenance> =>
      unwrap(api.GET("/api/commits/{id}", { params: { path: { id }, query: { path } } })),
    ...ON_REQUEST,
  });

export const commitStoryQuery = (id: string) =>
  queryOptions({
    ...provenanceQuery(id),
    queryFn: (): Promise<Provenance> => unwrap(api.GET("/api/audit/commits/{id}", byId(id))),
  });

export const blameQuery = (id: string, ref: string, path: string) =>
  queryOptions({
    queryKey: ["blame", id, ref, path],
    async queryFn() {
      const at = (ref: string) => ({ params: { path: { id }, query: { ref, path } } });
      const blame = await unwrap(api.GET("/api/repos/{id}/blame", at(ref)));
      // At the same commit, though the branch may have moved meanwhile.
      const { content } = await unwrap(api.GET("/api/repos/{id}/file", at(blame.ref)));
      return { ...blame, content: content ?? "" };
    },
    gcTime: 0,
  });

export function useSaveReceipt(id: string) {
  return useMutation({
    mutationFn: async () => {
      const asked = api.GET("/api/commits/{id}/receipt", { ...byId(id), parseAs: "blob" });
      saveAs(await unwrap(asked), `${id}.receipt.jsonl`);
    },
  });
}

export function usePushReceipt(id: string) {
  return useMutation({ mutationFn: () => unwrap(api.POST("/api/commits/{id}/receipt", byId(id))) });
}
