import clsx from "clsx";
import { Link } from "react-router";
import { useCan } from "@/features/auth/me";
import { language, t } from "@/i18n";
import { buttonClass } from "@/ui/Button";
import { compactNumber, dollars } from "@/ui/format";
import { Notice } from "@/ui/Notice";
import { CARD } from "@/ui/Page";
import type { Totals } from "./api";
import { figureOf, MEASURES } from "./measures";

export function Headline({ total }: { total: Totals }) {
  const { cost, tokens, cache } = MEASURES;
  const estimated = Number(total.estimated_cost);
  const administers = useCan("administer");
  const prices = (
    <Link to="/settings/models" className={buttonClass({ size: "sm" })}>
      {t("Set prices for later calls")}
    </Link>
  );
  const tiles = [
    [
      cost.label,
      figureOf(cost, total),
      estimated > 0 && t("{amount} of it estimated", { amount: dollars(estimated) }),
    ],
    [
      tokens.label,
      figureOf(tokens, total),
      t("{amount} output", { amount: compactNumber(total.output_tokens) }),
    ],
    [cache.label, figureOf(cache, total), t("of all input")],
    [
      t("Calls"),
      total.calls.toLocaleString(language),
      t("{failed, number} failed, {aborted, number} aborted", {
        failed: total.failed_calls,
        aborted: total.aborted_calls,
      }),
    ],
  ] as const;
  return (
    <>
      <dl className="grid grid-cols-2 gap-3 lg:grid-cols-4">
        {tiles.map(([name, figure, note]) => (
          <div key={name} className={clsx(CARD, "px-4 py-3")}>
            <dt className="text-sm text-muted">{name}</dt>
            <dd className="text-xl font-semibold tabular-nums">{figure}</dd>
            {note && <dd className="text-sm text-faint">{note}</dd>}
          </div>
        ))}
      </dl>
      {total.unpriced_calls > 0 && (
        <Notice tone="warn" action={administers && prices}>
          {t(
            "{calls, plural, one {# call} other {# calls}} went to a model without prices. The tokens are counted, and the cost is not.",
            { calls: total.unpriced_calls },
          )}
        </Notice>
      )}
    </>
  );
}
