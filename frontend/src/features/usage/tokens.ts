import type { Usage } from "@/api/types";
import { t } from "@/i18n";

export const TOKEN_NAMES: Record<keyof Usage, string> = {
  input_tokens: t("Input"),
  cache_read_tokens: t("Read from cache"),
  cache_write_tokens: t("Written to cache"),
  output_tokens: t("Output"),
};
export const TOKENS = Object.keys(TOKEN_NAMES) as (keyof Usage)[];
