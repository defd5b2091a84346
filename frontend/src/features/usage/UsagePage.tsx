import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChartColumn, Download, Scale } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { useMe } from "@/features/auth/me";
import { t } from "@/i18n";
import { Button, buttonClass } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { Menu, MenuItem } from "@/ui/Menu";
import { Page } from "@/ui/Page";
import { Segmented } from "@/ui/Segmented";
import { daysQuery, exportUsage, SUBJECTS, type UsageFilter } from "./api";
import { Breakdown } from "./Breakdown";
import { Calls } from "./Calls";
import { DayChart } from "./DayChart";
import { daysFrom } from "./days";
import { Filters, useUsageFilter } from "./Filters";
import { Headline } from "./Headline";
import { MEASURES } from "./measures";
import { HEADINGS } from "./subjects";

const CHOICES = (["cost", "tokens", "cache"] as const).map((value) => ({
  value,
  label: MEASURES[value].label,
}));

export function UsagePage() {
  const { permissions } = useMe();
  const { filter, change } = useUsageFilter();
  const query = useQuery(daysQuery(filter));
  const [chosen, choose] = useState<keyof typeof MEASURES>();
  const shown = chosen ?? (query.data?.total.cost === null ? "tokens" : "cost");
  const zone = filter.time_zone;
  return (
    <Page
      wide
      title={t("Usage")}
      description={
        permissions.includes("audit")
          ? t("Everyone's model calls, at the prices in force then. Days are in {zone}.", { zone })
          : t("Your own model calls, at the prices in force then. Days are in {zone}.", { zone })
      }
      action={
        <div className="flex flex-wrap gap-2">
          {permissions.includes("administer") && (
            <Link to="/usage/comparison" className={buttonClass()}>
              <Scale aria-hidden className="size-3.5" />
              {t("Compare with a gateway")}
            </Link>
          )}
          <ExportMenu filter={filter} />
        </div>
      }
    >
      <Filters>
        <Segmented label={t("Charts show")} value={shown} choices={CHOICES} onChange={choose} />
      </Filters>
      <Loaded query={query}>
        {({ results, total, filter: { since, until } }) =>
          total.calls === 0 ? (
            <EmptyState icon={ChartColumn} title={t("No model calls in these days")}>
              {t("Choose other days, or run an agent.")}
            </EmptyState>
          ) : (
            <div
              aria-busy={query.isPlaceholderData}
              className={clsx("flex flex-col gap-3", query.isPlaceholderData && "opacity-60")}
            >
              <Headline total={total} />
              <DayChart
                days={daysFrom(since, until)}
                rows={results}
                total={total}
                measure={MEASURES[shown]}
                onChoose={(day) => change({ since: day, until: day })}
              />
              <div className="mb-2 grid gap-3 md:grid-cols-2">
                {SUBJECTS.map((kind) => (
                  <Breakdown key={kind} kind={kind} measure={MEASURES[shown]} />
                ))}
              </div>
              <Calls filter={filter} />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function ExportMenu({ filter }: { filter: UsageFilter }) {
  return (
    <Menu trigger={<Button icon={Download}>{t("Export CSV")}</Button>}>
      <MenuItem icon={Download} onSelect={() => exportUsage(filter)}>
        {t("Every call")}
      </MenuItem>
      <MenuItem icon={Download} onSelect={() => exportUsage(filter, "day")}>
        {t("By day")}
      </MenuItem>
      {SUBJECTS.map((kind) => (
        <MenuItem icon={Download} key={kind} onSelect={() => exportUsage(filter, kind)}>
          {HEADINGS[kind]}
        </MenuItem>
      ))}
    </Menu>
  );
}
