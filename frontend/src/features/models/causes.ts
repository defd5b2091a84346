import { t } from "@/i18n";

const CAUSES: Record<string, string> = {
  model_auth_failed: t("key refused"),
  model_billing: t("out of credit"),
  model_not_found: t("not found"),
  model_rate_limited: t("rate limited"),
  model_timeout: t("timed out"),
  model_unavailable: t("unavailable"),
  model_unreachable: t("unreachable"),
};

/** Why a call failed, in a word or two. */
export function causeOf(code: string): string {
  return CAUSES[code] ?? code.replace(/^model_/, "").replaceAll("_", " ");
}
