import { queryOptions, useMutation } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { saveAs } from "@/api/download";
import { allPages } from "@/api/paging";
import type { Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";

export type Status = Schemas["AuditStatus"];
export type Verification = Schemas["Verification"];
export type SigningKey = Schemas["SigningKey"];

const PROOF = ["proof"];
const VERIFYING_POLL_MS = 500;
const POLL_MS = 15_000;

export const statusQuery = queryOptions({
  queryKey: [...PROOF, "status"],
  queryFn: () => unwrap(api.GET("/api/audit/status")),
  refetchInterval: ({ state }) =>
    state.data?.verification?.status === "running" ? VERIFYING_POLL_MS : POLL_MS,
});

export const keysQuery = queryOptions({
  queryKey: [...PROOF, "keys"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/audit/keys", { params: { query } }))),
});

export function useVerify() {
  return useWrite(PROOF, () => unwrap(api.POST("/api/audit/verifications")));
}

/** Asking for a checkpoint signs one. */
export function useSaveCheckpoint() {
  return useWrite(PROOF, async () => {
    const note = await unwrap(api.GET("/api/audit/checkpoint", { parseAs: "text" }));
    saveAs(new Blob([note]), `checkpoint-${note.split("\n")[1]}.txt`);
  });
}

export function useSaveAllowedSigners() {
  return useMutation({
    mutationFn: async () => {
      const file = await unwrap(api.GET("/api/audit/allowed-signers", { parseAs: "blob" }));
      saveAs(file, "allowed_signers.txt");
    },
  });
}

export function useRotateKey() {
  return useWrite(PROOF, () => unwrap(api.POST("/api/audit/keys/rotate")));
}

export function useSetWebhook() {
  return useWrite(PROOF, (url: string) => unwrap(api.PUT("/api/audit/webhook", { body: { url } })));
}

export function useRemoveWebhook() {
  return useWrite(PROOF, () => unwrap(api.DELETE("/api/audit/webhook")));
}
