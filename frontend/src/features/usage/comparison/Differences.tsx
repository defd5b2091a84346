import clsx from "clsx";
import { useState } from "react";
import { language, t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { joinList } from "@/ui/format";
import { Notice } from "@/ui/Notice";
import { FIGURE, Table } from "../Table";
import { TOKEN_NAMES } from "../tokens";
import type { Comparison } from "./api";

type Compared = Comparison["total"];
type Figure = keyof Compared["theirs"];

const NAMES: Record<Figure, string> = { cost: t("Cost"), calls: t("Calls"), ...TOKEN_NAMES };
const ROWS_AT_ONCE = 200;
const MONEY = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;

function written(figure: Figure, amount: unknown, signDisplay: "auto" | "exceptZero" = "auto") {
  if (amount === null) return t("No price");
  const form = figure === "cost" && { ...MONEY, maximumFractionDigits: 4 };
  return Number(amount).toLocaleString(language, { ...form, signDisplay });
}

function some(rows: number[]): string {
  return joinList([...rows.slice(0, 10).map(String), ...(rows.length > 10 ? ["…"] : [])]);
}

export function Differences({ comparison }: { comparison: Comparison }) {
  const { results, total, rows, time_zone, skipped_rows, incomplete_rows } = comparison;
  const [onlyDiffering, setOnlyDiffering] = useState(false);
  const [most, setMost] = useState(ROWS_AT_ONCE);
  const differing = results.filter((row) => !row.agrees);
  const listed = onlyDiffering && differing.length > 0 ? differing : results;
  const figures = (Object.keys(NAMES) as Figure[]).filter((name) => name in total.theirs);
  const verdict =
    differing.length === 0
      ? t("The file agrees with our bill")
      : t(
          "{differing, number} of {all, number} lines {differing, plural, one {differs} other {differ}}",
          {
            differing: differing.length,
            all: results.length,
          },
        );
  return (
    <>
      <Notice tone={differing.length === 0 ? "good" : "warn"} title={verdict}>
        {t(
          "{rows, plural, one {# row was} other {# rows were}} read, with days in {zone}. Each figure is the file's less ours.",
          { rows, zone: time_zone },
        )}{" "}
        {skipped_rows.length > 0 &&
          t("Rows skipped as totals or notes: {rows}.", { rows: some(skipped_rows) })}{" "}
        {incomplete_rows.length > 0 &&
          t("Rows with an unknown figure, counted as 0: {rows}.", { rows: some(incomplete_rows) })}
      </Notice>
      {differing.length > 0 && differing.length < results.length && (
        <Checkbox checked={onlyDiffering} onChange={() => setOnlyDiffering(!onlyDiffering)}>
          {t("Only the lines that differ")}
        </Checkbox>
      )}
      <Table
        label={t("Differences by day and model")}
        words={[t("Day"), t("Model")]}
        figures={[...figures.map((name) => NAMES[name]), t("Result")]}
      >
        <tr className="bg-sunken font-medium">
          <td colSpan={2}>{t("Total")}</td>
          <Cells row={total} figures={figures} />
        </tr>
        {listed.slice(0, most).map((row) => (
          <tr key={`${row.day} ${row.model}`}>
            <td className="tabular-nums">{row.day}</td>
            <td className="max-w-56 truncate" title={row.model ?? undefined}>
              {row.model ?? t("All models")}
            </td>
            <Cells row={row} figures={figures} />
          </tr>
        ))}
      </Table>
      {listed.length > most && (
        <Button className="self-center" onClick={() => setMost(most + ROWS_AT_ONCE)}>
          {t("Show more")}
        </Button>
      )}
    </>
  );
}

function Cells({ row, figures }: { row: Compared; figures: Figure[] }) {
  return (
    <>
      {figures.map((name) => (
        <td key={name} className={FIGURE}>
          <p className={clsx((row.agrees || Number(row.difference[name]) === 0) && "text-faint")}>
            {written(name, row.difference[name], "exceptZero")}
          </p>
          <p className="text-xs font-normal text-faint">
            {written(name, row.theirs[name])} − {written(name, row.ours[name])}
          </p>
        </td>
      ))}
      <td className="space-x-1.5 text-right">
        <Badge tone={row.agrees ? "good" : "bad"}>{row.agrees ? t("Agrees") : t("Differs")}</Badge>
        {row.estimated_calls > 0 && (
          <Badge tone="warn">
            {t("{calls, number} estimated", { calls: row.estimated_calls })}
          </Badge>
        )}
      </td>
    </>
  );
}
