import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { language, t } from "@/i18n";
import { FieldRow, type FormValues, TextareaField, TextField } from "@/ui/Form";
import { useDebounced } from "@/ui/useDebounced";
import { type Automation, type Kind, previewQuery } from "./api";
import { inZone } from "./words";

export function readTrigger(kind: Kind, { text, lines }: FormValues) {
  if (kind === "schedule") return { cron: text("cron"), time_zone: text("time_zone") };
  return kind === "push" ? { paths: lines("paths"), except_paths: lines("except_paths") } : {};
}

export function TriggerFields({ kind, automation }: { kind: Kind; automation?: Automation }) {
  if (kind === "schedule") return <ScheduleFields automation={automation} />;
  if (kind === "webhook") return null;
  return (
    <FieldRow>
      <TextareaField
        name="paths"
        label={t("Paths to watch")}
        hint={t("One a line, as in path rules. Left empty, any file counts.")}
        placeholder={"src/api/\n*.proto"}
        defaultValue={automation?.paths?.join("\n")}
        spellCheck={false}
        className="font-mono text-sm"
      />
      <TextareaField
        name="except_paths"
        label={t("Except")}
        placeholder="*.md"
        defaultValue={automation?.except_paths?.join("\n")}
        spellCheck={false}
        className="font-mono text-sm"
      />
    </FieldRow>
  );
}

function ScheduleFields({ automation }: { automation?: Automation }) {
  const [cron, setCron] = useState(automation?.cron ?? "0 3 * * MON-FRI");
  const [zone, setZone] = useState(
    () => automation?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  );
  const zones = useId();
  return (
    <>
      <FieldRow>
        <TextField
          required
          name="cron"
          label={t("Cron expression")}
          hint={t("Minute, hour, day of the month, month, day of the week.")}
          value={cron}
          onChange={({ target }) => setCron(target.value)}
          className="font-mono text-sm"
        />
        <TextField
          required
          name="time_zone"
          label={t("Time zone")}
          list={zones}
          value={zone}
          onChange={({ target }) => setZone(target.value)}
        />
      </FieldRow>
      <datalist id={zones}>
        {[...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Preview cron={useDebounced(cron.trim(), 300)} zone={useDebounced(zone.trim(), 300)} />
    </>
  );
}

function Preview({ cron, zone }: { cron: string; zone: string }) {
  const { data, error } = useQuery(previewQuery(cron, zone || "UTC"));
  return (
    <section
      aria-label={t("Next times")}
      aria-live="polite"
      className="min-h-24 rounded-md border bg-sunken px-3 py-2 text-sm"
    >
      {error && <p className="text-bad wrap-anywhere">{error.message}</p>}
      {!error && data && cron && (
        <>
          <p className="font-medium">{language === "en" ? data.description : t("Next times")}</p>
          <ol className="mt-1 text-muted tabular-nums sm:columns-2">
            {data.times.map((time) => (
              <li key={time}>{inZone(time, zone)}</li>
            ))}
          </ol>
        </>
      )}
    </section>
  );
}
