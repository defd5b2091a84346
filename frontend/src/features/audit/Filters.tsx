import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useSearchParams } from "react-router";
import { TOOLS } from "@/features/conversation/tools";
import { membersQuery } from "@/features/people/api";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Input, Select } from "@/ui/Form";
import { isSendKey } from "@/ui/keys";
import { type AuditFilter, recordTypesQuery, useActorName } from "./api";

/** At the start of a day in the reader's time zone, or of a later one. */
function midnight(day: string | undefined, daysLater: number): string | undefined {
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return moment.getFullYear() >= 2000 ? moment.toISOString() : undefined;
}

/** The filter lives in the address, so a view can be linked to and survives a reload. */
export function useAuditFilter() {
  const [search, setSearch] = useSearchParams();
  const read = (name: string) => search.get(name) || undefined;
  const filter: AuditFilter = {
    run_id: read("run"),
    type: read("type"),
    tool: read("tool"),
    actor: read("actor"),
    since: midnight(read("from"), 0),
    until: midnight(read("to"), 1),
  };

  function set(name: "run" | "type" | "tool" | "actor" | "from" | "to", value: string) {
    if (value === (read(name) ?? "")) return;
    const next = new URLSearchParams(search);
    if (value) next.set(name, value);
    else next.delete(name);
    setSearch(next);
  }

  return { filter, read, set, clear: () => setSearch({}) };
}

export function Filters({ children }: { children: ReactNode }) {
  const { filter, read, set, clear } = useAuditFilter();
  const { data: types = [] } = useQuery(recordTypesQuery);
  const { data: members = [] } = useQuery(membersQuery);
  const nameOf = useActorName();
  const day = (name: "from" | "to", label: string) => (
    <Input
      type="date"
      aria-label={label}
      title={label}
      max="9998-12-31"
      value={read(name) ?? ""}
      onChange={(event) => set(name, event.target.value)}
      className={read(name) ? "text-ink" : undefined}
    />
  );
  return (
    <search className="flex flex-wrap items-center gap-2">
      <Choice
        label={t("Type")}
        any={t("Any type")}
        value={filter.type}
        options={types}
        onChange={(to) => set("type", to)}
      />
      <Choice
        label={t("Tool")}
        any={t("Any tool")}
        value={filter.tool}
        options={TOOLS}
        onChange={(to) => set("tool", to)}
      />
      <Choice
        label={t("Actor")}
        any={t("Anyone")}
        value={filter.actor}
        options={members.map(({ id }) => id)}
        nameOf={nameOf}
        onChange={(to) => set("actor", to)}
      />
      <span className="flex items-center gap-1 text-faint max-sm:w-full">
        {day("from", t("First day"))}–{day("to", t("Last day"))}
      </span>
      <Input
        key={filter.run_id}
        aria-label={t("Run")}
        placeholder={t("Run ID")}
        defaultValue={filter.run_id}
        onBlur={(event) => set("run", event.target.value.trim())}
        onKeyDown={(event) => isSendKey(event) && set("run", event.currentTarget.value.trim())}
        className="min-w-24 flex-1 font-mono text-sm placeholder:font-sans placeholder:text-base sm:max-w-72"
      />
      {Object.values(filter).some(Boolean) && (
        <Button variant="ghost" icon={X} onClick={clear}>
          {t("Clear")}
        </Button>
      )}
      <span className="ml-auto flex">{children}</span>
    </search>
  );
}

interface ChoiceProps {
  label: string;
  any: string;
  nameOf?(option: string): string;
  value: string | undefined;
  options: string[];
  onChange(value: string): void;
}

function Choice({ label, any, nameOf = String, value = "", options, onChange }: ChoiceProps) {
  return (
    <Select
      aria-label={label}
      className="w-36 max-sm:grow"
      value={value}
      onChange={(event) => onChange(event.target.value)}
    >
      {[...new Set(["", ...options, value])].map((option) => (
        <option key={option} value={option}>
          {option ? nameOf(option) : any}
        </option>
      ))}
    </Select>
  );
}
