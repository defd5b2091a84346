import { t } from "@/i18n";
import type { ModelCall, Subject, UsageRow } from "./api";

export const HEADINGS: Record<Subject, string> = {
  model: t("By model"),
  member: t("By member"),
  repo: t("By repository"),
  session: t("By session"),
};

const NONE: Record<Exclude<Subject, "model">, string> = {
  member: t("No member"),
  repo: t("No repository"),
  session: t("Outside any session"),
};

export function nameOf(kind: Subject, row: UsageRow | ModelCall): string {
  const id = row[`${kind}_id`];
  // A model that was tested before it was saved has no id.
  if (!id) return kind === "model" ? (row.model ?? "") : NONE[kind];
  const name = row[`${kind}_name`] || (kind === "model" && row.model) || id;
  return row[`${kind}_deleted`] ? t("{name} (deleted)", { name }) : name;
}
