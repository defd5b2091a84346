import { useInfiniteQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSearchParams } from "react-router";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Input, Select } from "@/ui/Form";
import { groupsQuery, MOST_DAYS, SUBJECTS, type Subject, type UsageFilter } from "./api";
import { addDays, isDay, today } from "./days";
import { nameOf } from "./subjects";

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Kept in the address, so that a view can be linked to, and Back undoes a narrowing. */
export function useUsageFilter() {
  const [params, setParams] = useSearchParams();
  const [first, last] = [params.get("since"), params.get("until")];
  const until = isDay(last) ? last : today();
  const since = isDay(first) ? first : addDays(until, -29);
  const earliest = addDays(until, 1 - MOST_DAYS);
  const filter: UsageFilter = {
    since: Date.parse(since) < Date.parse(earliest) ? earliest : since,
    until,
    time_zone: ZONE,
  };
  for (const kind of SUBJECTS) {
    const id = params.get(`${kind}_id`);
    if (id) filter[`${kind}_id`] = id;
  }
  const change = (changes: Record<string, string | null | undefined>) => {
    const entries = Object.entries({ ...Object.fromEntries(params), ...changes });
    setParams(entries.filter((entry): entry is [string, string] => Boolean(entry[1])));
  };
  return { filter, change };
}

function periods() {
  const until = today();
  const monthOf = (day: string) => `${day.slice(0, 8)}01`;
  const monthsEnd = addDays(monthOf(until), -1);
  return [
    ...[7, 30, 90].map((days) => ({
      label: t("Last {days} days", { days }),
      since: addDays(until, 1 - days),
      until,
    })),
    { label: t("This month"), since: monthOf(until), until },
    { label: t("Last month"), since: monthOf(monthsEnd), until: monthsEnd },
  ];
}

export function Filters({ children }: { children: ReactNode }) {
  const { filter, change } = useUsageFilter();
  const choices = periods();
  const chosen = choices.findIndex((it) => it.since === filter.since && it.until === filter.until);
  return (
    <div className="flex flex-wrap items-center gap-2">
      <Select
        aria-label={t("Period")}
        className="max-sm:w-full"
        value={chosen}
        onChange={(event) => {
          const period = choices[Number(event.target.value)];
          change({ since: period?.since, until: period?.until });
        }}
      >
        {chosen < 0 && <option value={-1}>{t("Other days")}</option>}
        {choices.map(({ label }, index) => (
          <option key={label} value={index}>
            {label}
          </option>
        ))}
      </Select>
      <DayField label={t("First day")} end="since" />
      <DayField label={t("Last day")} end="until" />
      {SUBJECTS.map((kind) => filter[`${kind}_id`] && <Narrowing key={kind} kind={kind} />)}
      <div className="sm:ml-auto">{children}</div>
    </div>
  );
}

/** A date passes through other dates, and through none, while it is typed. */
function DayField({ label, end }: { label: string; end: "since" | "until" }) {
  const { filter, change } = useUsageFilter();
  const [typed, setTyped] = useState<string>();
  return (
    <span className="max-sm:flex-1">
      <Input
        type="date"
        aria-label={label}
        value={typed ?? filter[end]}
        onBlur={() => setTyped(undefined)}
        onChange={({ target: { value } }) => {
          setTyped(value);
          if (isDay(value)) change({ since: filter.since, until: filter.until, [end]: value });
        }}
      />
    </span>
  );
}

function Narrowing({ kind }: { kind: Subject }) {
  const { filter, change } = useUsageFilter();
  const id = filter[`${kind}_id`] ?? "";
  const { data } = useInfiniteQuery(groupsQuery(kind, filter));
  const row = data?.find((each) => each[`${kind}_id`] === id);
  const name = row ? nameOf(kind, row) : id;
  return (
    <Button
      icon={X}
      aria-label={t("Show more than {name}", { name })}
      onClick={() => change({ [`${kind}_id`]: null })}
    >
      <span className="max-w-48 truncate">{name}</span>
    </Button>
  );
}
