import clsx from "clsx";
import { Toolbar } from "radix-ui";
import { useState } from "react";
import { t } from "@/i18n";
import { CARD } from "@/ui/Page";
import type { Totals, UsageRow } from "./api";
import { Bar, Legend } from "./Bars";
import { shortDay } from "./days";
import { amountOf, figureOf, type Measure } from "./measures";

interface DayChartProps {
  days: string[];
  rows: UsageRow[];
  total: Totals;
  measure: Measure;
  onChoose(day: string): void;
}

/** The next number whose half is round too. */
function roundUp(amount: number): number {
  const power = 10 ** Math.floor(Math.log10(amount || 1));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= amount) ?? 10);
}

export function DayChart({ days, rows, total, measure, onChoose }: DayChartProps) {
  const [pointedAt, point] = useState<string>();
  const byDay = new Map(rows.map((row) => [row.day, row]));
  const top = measure.top ?? roundUp(Math.max(0, ...rows.map((row) => amountOf(measure, row))));
  const shown = pointedAt ? byDay.get(pointedAt) : undefined;
  const marks = new Set([days[0], days[days.length >> 1], days.at(-1)]);
  const caption = (day: string, row: UsageRow) => `${shortDay(day)}: ${figureOf(measure, row)}`;
  return (
    <section aria-label={t("By day")} className={clsx(CARD, "flex flex-col gap-5 p-4")}>
      <header className="flex justify-between gap-x-6 gap-y-1 max-sm:flex-col">
        <h2 className="font-semibold">{shown?.day ? caption(shown.day, shown) : t("By day")}</h2>
        <Legend measure={measure} totals={shown ?? total} />
      </header>
      <div className="grid grid-cols-[auto_minmax(0,1fr)] gap-2 text-xs text-faint tabular-nums">
        <div aria-hidden className="-my-2 flex flex-col items-end justify-between">
          {[top, top / 2, 0].map((amount) => (
            <span key={amount}>{measure.format(amount)}</span>
          ))}
        </div>
        <Toolbar.Root
          aria-label={t("Days")}
          className="relative flex h-44 border-y"
          onPointerLeave={() => point(undefined)}
          onBlur={() => point(undefined)}
        >
          <span className="absolute inset-x-0 top-1/2 border-t" />
          {days.map((day) => {
            const row = byDay.get(day);
            if (!row) return <span key={day} className="flex-1" />;
            return (
              <Toolbar.Button
                key={day}
                aria-label={caption(day, row)}
                className="relative flex min-w-0 flex-1 justify-center hover:bg-hover"
                onPointerEnter={() => point(day)}
                onFocus={() => point(day)}
                onClick={() => onChoose(day)}
              >
                <span className="h-full w-3/4 max-w-16">
                  <Bar upright measure={measure} totals={row} top={top} />
                </span>
              </Toolbar.Button>
            );
          })}
        </Toolbar.Root>
        <div
          aria-hidden
          className={clsx("col-start-2 flex", days.length > 7 ? "justify-between" : "text-center")}
        >
          {days.length > 7
            ? [...marks].map((day) => day && <span key={day}>{shortDay(day)}</span>)
            : days.map((day) => (
                <span key={day} className="flex-1">
                  {shortDay(day)}
                </span>
              ))}
        </div>
      </div>
    </section>
  );
}
