import type { Model } from "@/api/types";
import { t } from "@/i18n";
import { compactNumber } from "@/ui/format";

/** With every digit that it has, and whole cents. */
const price = (decimal: string) => `$${decimal.replace(/\.\d$/, (tenths) => `${tenths}0`)}`;

type Described = Pick<Model, "context_window" | "prices"> & { api?: string };

export function describePrices({ api, prices }: Described): string {
  if (!prices) return t("price unknown");
  const priced = { input: price(prices.input), output: price(prices.output) };
  return api === "openai-embeddings"
    ? t("{input} in", priced)
    : t("{input} in, {output} out", priced);
}

/** With `api`, it is a model of ours, and a chat model's missing window is worth saying. */
export function describeFigures(model: Described): string {
  const { api, context_window: window } = model;
  const size = window
    ? t("{tokens} window", { tokens: compactNumber(window) })
    : api && t("window unknown");
  return [api !== "openai-embeddings" && size, describePrices(model)].filter(Boolean).join(" · ");
}
