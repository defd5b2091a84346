import type { Model } from "@/api/types";
import { t } from "@/i18n";
import { compactNumber } from "@/ui/format";

/** With every digit that it has, and whole cents. */
const price = (decimal: string) => `$${decimal.replace(/\.\d$/, (tenths) => `${tenths}0`)}`;

export function describeFigures({
  context_window: window,
  prices,
}: Pick<Model, "context_window" | "prices">): string {
  const priced = prices && { input: price(prices.input), output: price(prices.output) };
  return [
    window && t("{tokens} window", { tokens: compactNumber(window) }),
    priced ? t("{input} in, {output} out", priced) : t("price unknown"),
  ]
    .filter(Boolean)
    .join(" · ");
}
