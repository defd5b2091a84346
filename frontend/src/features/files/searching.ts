import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import type { Choice } from "@/ui/Menu";
import { FILES } from "./api";

export type Mode = "text" | "regex" | "definitions" | "references" | "ranked";
export type Progress = Schemas["IndexProgress"];

export const MODES: (Choice<Mode> & { nothing: string })[] = [
  {
    value: "text",
    label: t("Text"),
    hint: t("File names, and lines that hold it"),
    nothing: t("No line holds this text."),
  },
  {
    value: "regex",
    label: t("Regular expression"),
    hint: t("In RE2's syntax"),
    nothing: t("No line matches."),
  },
  {
    value: "definitions",
    label: t("Definitions"),
    hint: t("Of a name, such as total or Cart.total"),
    nothing: t("Nothing of that name is defined. Try it as text."),
  },
  {
    value: "references",
    label: t("References"),
    hint: t("Where code uses a name"),
    nothing: t("No code uses that name. Try it as text."),
  },
  {
    value: "ranked",
    label: t("Best matches"),
    hint: t("The files most about a question"),
    nothing: t("No file is about this. Try other words."),
  },
];

const SEARCH_AGAIN_MS = 15_000;

export const isFilling = ({ files, indexed, embedded, problem }: Progress) =>
  indexed < files || (!problem && (embedded ?? files) < files);

export const findingsQuery = (id: string, q: string, mode: Mode) =>
  queryOptions({
    queryKey: [...FILES, id, "findings", mode, q],
    queryFn({ signal }) {
      const query = mode === "regex" ? { q, regex: true } : { q, mode };
      return unwrap(
        api.GET("/api/changes/{id}/search", { params: { path: { id }, query }, signal }),
      );
    },
    // Only a search starts the embedding, which may have been busy with another member's files.
    refetchInterval: ({ state }) =>
      !!state.data?.index && isFilling(state.data.index) && SEARCH_AGAIN_MS,
  });

export const progressQuery = (id: string) =>
  queryOptions({
    queryKey: ["index", id],
    queryFn: () => unwrap(api.GET("/api/changes/{id}/index", { params: { path: { id } } })),
    gcTime: 0,
  });

export const outlineQuery = (id: string, path: string, blob: string) =>
  queryOptions({
    queryKey: ["outline", id, path, blob],
    queryFn: () =>
      unwrap(api.GET("/api/changes/{id}/outline", { params: { path: { id }, query: { path } } })),
    select: (page) => page.results,
  });
