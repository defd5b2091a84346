import { t } from "@/i18n";
import { compactNumber } from "@/ui/format";
import { costOf, type Spend, tokenParts, tokensOf } from "./spend";

export function SpendSummary({ spend }: { spend: Spend }) {
  const tokens = tokensOf(spend);
  if (tokens === 0) return null;
  return (
    <span className="shrink-0 tabular-nums" title={tokenParts(spend)}>
      {t("{amount} tokens", { amount: compactNumber(tokens) })}
      {spend.cost !== null && ` · ${costOf(spend)}`}
    </span>
  );
}
