import { language, t } from "@/i18n";
import { compactNumber, dollars } from "@/ui/format";
import type { Totals } from "./api";
import { TOKEN_NAMES, TOKENS } from "./tokens";

interface Part {
  name: string;
  fill: string;
  of(totals: Totals): number;
}

/** What a chart can show. A bar is its parts, stacked. */
export interface Measure {
  label: string;
  parts: Part[];
  format(amount: number): string;
  /** Where the scale ends, if not at the longest bar. */
  top?: number;
}

const PERCENT = new Intl.NumberFormat(language, { style: "percent", maximumFractionDigits: 1 });
const TOKEN_FILLS = {
  input_tokens: "bg-accent",
  cache_read_tokens: "bg-good-wash",
  cache_write_tokens: "bg-warn-wash",
  output_tokens: "bg-muted",
};

export const MEASURES = {
  cost: {
    label: t("Cost"),
    format: dollars,
    parts: [
      {
        name: t("Reported"),
        fill: "bg-accent",
        of: (totals) => Number(totals.cost) - Number(totals.estimated_cost),
      },
      { name: t("Estimated"), fill: "bg-warn-wash", of: (totals) => Number(totals.estimated_cost) },
    ],
  },
  tokens: {
    label: t("Tokens"),
    format: compactNumber,
    parts: TOKENS.map((kind) => ({
      name: TOKEN_NAMES[kind],
      fill: TOKEN_FILLS[kind],
      of: (totals: Totals) => totals[kind],
    })),
  },
  cache: {
    label: t("Cache hit rate"),
    format: PERCENT.format,
    top: 1,
    parts: [
      { name: t("Read from cache"), fill: "bg-good-wash", of: (all) => all.cache_hit_rate ?? 0 },
    ],
  },
} satisfies Record<string, Measure>;

export function amountOf(measure: Measure, totals: Totals): number {
  return measure.parts.reduce((sum, part) => sum + part.of(totals), 0);
}

/** An unknown cost never reads as zero, nor a part of one as the whole. */
export function figureOf(measure: Measure, totals: Totals): string {
  const figure = measure.format(amountOf(measure, totals));
  if (measure === MEASURES.cache) return totals.cache_hit_rate === null ? "–" : figure;
  if (measure === MEASURES.cost && totals.cost === null) return t("No price");
  if (measure === MEASURES.cost && totals.unpriced_calls) return `≥ ${figure}`;
  return totals.estimated_calls ? `≈ ${figure}` : figure;
}
