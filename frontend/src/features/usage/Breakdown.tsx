import { useInfiniteQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { t } from "@/i18n";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { CARD } from "@/ui/Page";
import { groupsQuery, type Subject, type UsageRow } from "./api";
import { Bar } from "./Bars";
import { useUsageFilter } from "./Filters";
import { amountOf, figureOf, type Measure } from "./measures";
import { HEADINGS, nameOf } from "./subjects";

function aside(kind: Subject, row: UsageRow) {
  if (kind === "model" && !row.model_id) return t("tested before saving");
  if (kind === "model") return row.model !== (row.model_name ?? row.model) && row.model;
  // Calls outside any session have a row for each member and repository.
  const facts = [row.member_name, !row.session_id && row.repo_name];
  return kind === "session" && facts.filter(Boolean).join(" · ");
}

/** The dearest first. Choosing one narrows the whole page to it. */
export function Breakdown({ kind, measure }: { kind: Subject; measure: Measure }) {
  const { filter, change } = useUsageFilter();
  const query = useInfiniteQuery(groupsQuery(kind, filter));
  const amounts = query.data?.map((row) => amountOf(measure, row)) ?? [];
  const top = measure.top ?? (Math.max(0, ...amounts) || 1);
  return (
    <section aria-label={HEADINGS[kind]} className={clsx(CARD, "flex min-w-0 flex-col gap-1 p-2")}>
      <h2 className="px-2 pt-2 font-semibold">{HEADINGS[kind]}</h2>
      <Loaded query={query}>
        {(rows) => (
          <ul>
            {rows.map((row) => (
              <li
                key={[row.session_id, row.member_id, row.repo_id, row.model_id, row.model].join()}
              >
                <button
                  type="button"
                  disabled={!row[`${kind}_id`]}
                  className="flex w-full flex-col gap-1 rounded-md px-2 py-1.5 text-left enabled:hover:bg-hover"
                  onClick={() => change({ [`${kind}_id`]: row[`${kind}_id`] })}
                >
                  <span className="flex w-full items-baseline gap-2">
                    <span className="min-w-0 flex-1 truncate">
                      {nameOf(kind, row)}{" "}
                      <span className="text-sm text-faint">{aside(kind, row)}</span>
                    </span>
                    <span className="text-sm text-faint max-sm:hidden">
                      {t("{calls, plural, one {# call} other {# calls}}", { calls: row.calls })}
                    </span>
                    <span className="min-w-16 text-right font-medium tabular-nums">
                      {figureOf(measure, row)}
                    </span>
                  </span>
                  <span className="h-1.5 w-full overflow-hidden rounded-full bg-hover">
                    <Bar measure={measure} totals={row} top={top} />
                  </span>
                </button>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <LoadMore query={query}>{t("Show more")}</LoadMore>
    </section>
  );
}
