import { t } from "@/i18n";
import type { Tone } from "@/ui/Badge";
import type { Condition, Effect, ToolRule } from "./api";

export const EFFECTS: Record<Effect, { label: string; tone: Tone }> = {
  deny: { label: t("Deny"), tone: "bad" },
  ask: { label: t("Ask"), tone: "warn" },
  allow: { label: t("Allow"), tone: "good" },
};

export const MATCHES: Record<Condition["match"], string> = {
  exact: t("is"),
  prefix: t("starts with"),
  contains: t("contains"),
  glob: t("matches the glob"),
  regex: t("matches the regex"),
};

export const CAPABILITIES: Record<NonNullable<ToolRule["capability"]>, string> = {
  read: t("Any tool that reads"),
  write: t("Any tool that writes"),
  execute: t("Any tool that runs commands"),
  fetch: t("Any tool that reads from outside"),
  act: t("Any tool that acts outside the change"),
};

export function describeCalls({ tool, capability }: Pick<ToolRule, "tool" | "capability">) {
  return tool ?? (capability ? CAPABILITIES[capability] : t("Any tool"));
}

export const nameArgument = (name: string) => (name === "*" ? t("any argument") : name);
