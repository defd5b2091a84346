import clsx from "clsx";
import type { Totals } from "./api";
import type { Measure } from "./measures";

interface BarProps {
  measure: Measure;
  totals: Totals;
  top: number;
  upright?: boolean;
}

/** Fills its parent as far as `totals` reach towards `top`. */
export function Bar({ measure, totals, top, upright }: BarProps) {
  return (
    <span aria-hidden className={clsx("flex size-full", upright && "flex-col-reverse")}>
      {measure.parts.map(({ name, fill, of }) => (
        <span key={name} className={fill} style={{ flexBasis: `${(100 * of(totals)) / top}%` }} />
      ))}
    </span>
  );
}

export function Legend({ measure, totals }: { measure: Measure; totals?: Totals }) {
  return (
    <ul className="flex flex-wrap gap-x-4 text-sm text-muted">
      {measure.parts.map(({ name, fill, of }) => (
        <li key={name} className="flex items-center gap-1.5">
          <span aria-hidden className={clsx("size-2 rounded-xs", fill)} />
          {name}
          {totals && <span className="text-ink tabular-nums">{measure.format(of(totals))}</span>}
        </li>
      ))}
    </ul>
  );
}
