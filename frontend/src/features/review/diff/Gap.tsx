import { ArrowDownToLine, ArrowUpToLine } from "lucide-react";
import { memo } from "react";
import { t } from "@/i18n";
import { useReview } from "../context";
import type { GapRow } from "./rows";

const STEP = 20;
const BUTTON =
  "flex h-full items-center gap-1.5 px-3 -outline-offset-2 hover:bg-hover hover:text-ink";

export const Gap = memo(function Gap({ row }: { row: GapRow }) {
  const { expand, comparing } = useReview();
  if (comparing) return null;
  const stepped = row.size > STEP;
  const step = (side: "top" | "bottom", label: string, Icon: typeof ArrowUpToLine) => (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={BUTTON}
      onClick={() => expand(row, { [side]: STEP })}
    >
      <Icon aria-hidden className="size-3.5" />
    </button>
  );
  return (
    <div className="flex h-6.25 bg-sunken text-sm text-muted">
      {stepped && row.edge !== "top" && step("top", t("Show more lines below"), ArrowDownToLine)}
      {stepped &&
        row.edge !== "bottom" &&
        step("bottom", t("Show more lines above"), ArrowUpToLine)}
      <button
        type="button"
        className={`${BUTTON} flex-1`}
        onClick={() => expand(row, { top: Infinity })}
      >
        {row.size === Infinity
          ? t("Show the rest of the file")
          : t("Show {count, plural, one {# unchanged line} other {# unchanged lines}}", {
              count: row.size,
            })}
      </button>
    </div>
  );
});
