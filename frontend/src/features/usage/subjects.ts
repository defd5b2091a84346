import { t } from "@/i18n";
import type { ModelCall, Subject, UsageRow } from "./api";

export const HEADINGS: Record<Subject, string> = {
  model: t("By model"),
  member: t("By member"),
  repo: t("By repository"),
  session: t("By session"),
};

const NONE: Record<Subject, string> = {
  model: "",
  member: t("No member"),
  repo: t("No repository"),
  session: t("Outside any session"),
};

export function nameOf(kind: Subject, row: UsageRow | ModelCall): string {
  const id = row[`${kind}_id`];
  if (!id) return NONE[kind];
  const name = row[`${kind}_name`] || (kind === "model" && row.model) || id;
  return row[`${kind}_deleted`] ? t("{name} (deleted)", { name }) : name;
}
