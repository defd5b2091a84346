import { useQuery } from "@tanstack/react-query";
import type { Model } from "@/api/types";
import { language, t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { healthQuery } from "./api";
import { causeOf } from "./causes";
import { describeFigures } from "./figures";

export function Health({ model }: { model: Model }) {
  const health = useQuery(healthQuery(model.id)).data;
  const { calls, success_rate: rate, latency_ms: ms, resting } = health ?? {};
  const parts = [
    describeFigures(model),
    model.keys.length > 1 && t("{count} keys", { count: model.keys.length }),
    calls === 0 && t("no recent calls"),
    calls &&
      // Rounded down, so that one failure never reads as 100%.
      t("{percent}% of {calls, plural, one {# call} other {# calls}} answered", {
        percent: Math.floor((rate ?? 0) * 100 + 1e-9),
        calls,
      }),
    typeof ms === "number" && t("median {ms, number} ms", { ms }),
  ];
  return (
    <p className="-mt-2 ml-7 flex flex-wrap items-center gap-x-2 gap-y-1 text-sm text-faint">
      {parts.filter(Boolean).join(" · ")}
      {resting && (
        <Badge tone="warn" title={t("It failed, so it is tried last. Passing a test wakes it.")}>
          {t("Resting until {time}", {
            time: new Date(resting.until).toLocaleTimeString(language, { timeStyle: "short" }),
          })}
          {` · ${causeOf(resting.code)}`}
        </Badge>
      )}
    </p>
  );
}
