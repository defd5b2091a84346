import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { allPages } from "@/api/paging";
import type { Body, Schemas } from "@/api/types";
import { fileBody, fileName } from "@/api/upload";
import { useWrite } from "@/api/useWrite";
import { t } from "@/i18n";

export type Document = Schemas["Document"];
export type Excerpts = Schemas["Excerpts"];

export const SECTIONS_A_PAGE = 30;
const DOCUMENTS = ["documents"];
const ONE = "/api/knowledge/documents/{id}";
// A search may be billed and a reading recorded, so neither is repeated unasked.
const UNASKED = { refetchOnWindowFocus: false, refetchOnReconnect: false, gcTime: 0 };

export const documentsQuery = queryOptions({
  queryKey: DOCUMENTS,
  queryFn: () =>
    allPages((query) => unwrap(api.GET("/api/knowledge/documents", { params: { query } }))),
});

export const documentQuery = (id: string) =>
  queryOptions({ queryKey: [...DOCUMENTS, id], queryFn: () => unwrap(api.GET(ONE, byId(id))) });

export const sectionsQuery = (id: string, start: number) =>
  queryOptions({
    queryKey: ["document sections", id, start],
    queryFn: () =>
      unwrap(api.GET(`${ONE}/sections`, { params: { path: { id }, query: { start } } })),
    placeholderData: keepPreviousData,
    ...UNASKED,
  });

export const excerptsQuery = (q: string) =>
  queryOptions({
    queryKey: ["excerpts", q],
    queryFn: () => unwrap(api.GET("/api/knowledge/search", { params: { query: { q } } })),
    enabled: q !== "",
    ...UNASKED,
  });

/** One that is refused does not stop the others. Gives the refusals. */
export function useUploadDocuments() {
  return useWrite(DOCUMENTS, async (files: File[]) => {
    const refusals = new Set<string>();
    for (const file of files) {
      try {
        const params = { query: fileName(file) };
        await unwrap(api.POST("/api/knowledge/documents", { params, ...fileBody(file) }));
      } catch (error) {
        refusals.add((error as Error).message);
      }
    }
    return [...refusals];
  });
}

export function useReplaceDocument(id: string) {
  return useWrite(DOCUMENTS, async (file: File) =>
    unwrap(api.PUT(ONE, { params: { path: { id }, query: fileName(file) }, ...fileBody(file) })),
  );
}

export function useShareDocument(id: string) {
  return useWrite(DOCUMENTS, (body: Body<`${typeof ONE}/grants`, "put">) =>
    unwrap(api.PUT(`${ONE}/grants`, { ...byId(id), body })),
  );
}

export function useDeleteDocument(id: string) {
  return useWrite(DOCUMENTS, () => unwrap(api.DELETE(ONE, byId(id))));
}

/** A section's label is its headings, or else the server's English for a page or a line. */
export function placeOf(label: string): string {
  const [, unit, number = ""] = /^(page|line) (\d+)$/.exec(label) ?? [];
  if (!unit) return label;
  return unit === "page" ? t("Page {number}", { number }) : t("From line {number}", { number });
}
