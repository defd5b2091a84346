import { api, byId, unwrap } from "@/api/client";
import type { Schemas } from "@/api/types";
import { fileBody, fileName } from "@/api/upload";
import { readDraft, writeDraft } from "@/ui/useDraft";

export type Attachment = Schemas["AttachedFile"] & { warning?: string };

export const MOST_A_MESSAGE = 10;

export const addressOf = ({ id }: Attachment) => `/api/attachments/${id}`;
export const idsOf = (files: Attachment[] = []) => files.map(({ id }) => id);

export async function uploadAttachment(file: File): Promise<Attachment> {
  const params = { query: fileName(file) };
  return unwrap(api.POST("/api/attachments", { params, ...fileBody(file) }));
}

export function discardAttachment({ id }: Attachment) {
  return unwrap(api.DELETE("/api/attachments/{id}", byId(id)));
}

/** A box's attachments are a draft beside its text. */
export const attachedKey = (draftKey: string) => `${draftKey}:attached`;

export function readAttached(draftKey: string): Attachment[] {
  return JSON.parse(readDraft(attachedKey(draftKey)) || "[]");
}

export function writeAttached(draftKey: string, files: Attachment[] = []) {
  writeDraft(attachedKey(draftKey), files.length > 0 ? JSON.stringify(files) : "");
}
