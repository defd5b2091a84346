import { useQuery } from "@tanstack/react-query";
import { Problem } from "@/api/problem";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { SelectField, TextField } from "@/ui/Form";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { TOKEN_NAMES } from "../tokens";
import { type Column, columnsQuery, type Reading, type Upload } from "./api";

export interface Asking {
  upload: Upload;
  reading: Reading;
  answer(answers: Reading): void;
}

const GRID = "grid items-start gap-4 sm:grid-cols-2 lg:grid-cols-3";

const ZONES = ["UTC", ...Intl.supportedValuesOf("timeZone")];

/** Each has a label, and its options. */
const CHOICES = {
  encoding: [
    t("Encoding"),
    {
      "utf-16": t("UTF-16 (Excel's Unicode text)"),
      gbk: t("GBK (Excel in Chinese)"),
      "windows-1252": t("Windows-1252 (Excel in western languages)"),
    },
  ],
  date_order: [
    t("Order of dates"),
    { dmy: t("Day, month, year"), mdy: t("Month, day, year"), ymd: t("Year, month, day") },
  ],
  decimal_mark: [t("Decimal mark"), { point: t("Point: 1,234.5"), comma: t("Comma: 1.234,5") }],
  time_zone: [t("Time zone of its days"), Object.fromEntries(ZONES.map((zone) => [zone, zone]))],
  input_includes_cache: [
    t("Its input tokens"),
    { true: t("Include the cached ones"), false: t("Leave out the cached ones") },
  ],
} as const;
type Choosable = keyof typeof CHOICES;

function Choice({ name, reading, answer }: Asking & { name: Choosable }) {
  const [label, options] = CHOICES[name];
  return (
    <SelectField
      name={name}
      label={label}
      value={String(reading[name] ?? "")}
      onChange={({ target }) => answer({ [name]: target.value || undefined })}
    >
      <option value="">{name === "encoding" ? "UTF-8" : t("As the file shows")}</option>
      {Object.entries<string>(options).map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </SelectField>
  );
}

function Rate({ reading, answer }: Asking) {
  return (
    <form
      className="flex items-end gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        answer({ usd_rate: String(new FormData(event.currentTarget).get("rate")) || undefined });
      }}
    >
      <TextField
        key={reading.usd_rate}
        name="rate"
        type="number"
        step="any"
        min={0}
        label={t("US dollars in one unit of its currency")}
        defaultValue={reading.usd_rate}
      />
      <Button type="submit">{t("Use this rate")}</Button>
    </form>
  );
}

const ROLES: Record<NonNullable<Column["role"]>, string> = {
  time: t("Time"),
  model: t("Model"),
  ...TOKEN_NAMES,
  calls: t("Calls"),
  cost: t("Cost"),
  currency: t("Currency"),
  call_id: t("The id of one call"),
  kind: t("The kind of count"),
  quantity: t("The count of that kind"),
};

function Columns({ upload, reading, answer }: Asking) {
  const { data: columns = [] } = useQuery(columnsQuery(upload, reading.encoding));
  const given = (place: number) => reading.column?.find((it) => it.endsWith(`:${place + 1}`));
  const roles = columns.map(({ role }, place) =>
    reading.column ? given(place)?.split(":")[0] : role,
  );
  // Every role is named, so that none falls back on a guess. Two columns of one count are added up.
  const assign = (place: number, role: string) => {
    const others = roles.map((each) => (each === role && !(role in TOKEN_NAMES) ? "" : each));
    const chosen = others
      .with(place, role)
      .flatMap((each, at) => (each ? `${each}:${at + 1}` : []));
    answer({ column: [...Object.keys(ROLES).map((each) => `${each}:`), ...chosen] });
  };
  return columns.map(({ name, example }, place) => (
    <SelectField
      // biome-ignore lint/suspicious/noArrayIndexKey: two columns may have one name
      key={place}
      name="column"
      label={t("Column {number}: {name}", { number: place + 1, name })}
      hint={<span className="block truncate">{example}</span>}
      value={roles[place] ?? ""}
      onChange={({ target }) => assign(place, target.value)}
    >
      <option value="">{t("Not used")}</option>
      {Object.entries(ROLES).map(([role, text]) => (
        <option key={role} value={role}>
          {text}
        </option>
      ))}
    </SelectField>
  ));
}

const QUESTIONS: Record<string, Choosable | "rate" | "columns"> = {
  wrong_encoding: "encoding",
  ambiguous_date: "date_order",
  ambiguous_number: "decimal_mark",
  ambiguous_input: "input_includes_cache",
  input_too_small: "input_includes_cache",
  zone_needed: "time_zone",
  zone_differs: "time_zone",
  rate_needed: "rate",
  columns_needed: "columns",
};

/** The one field that answers what the server could not tell from the file. */
export function Question({ error, ...asking }: Asking & { error: Error | null }) {
  const open = error instanceof Problem && QUESTIONS[error.code];
  if (!open) return <ErrorNotice error={error} />;
  return (
    <>
      <Notice title={t("The file leaves a question open")}>{error.message}</Notice>
      <fieldset aria-label={t("Your answer")} className={GRID}>
        {open === "rate" ? (
          <Rate {...asking} />
        ) : open === "columns" ? (
          <Columns {...asking} />
        ) : (
          <Choice name={open} {...asking} />
        )}
      </fieldset>
    </>
  );
}

export function ReadingFields(asking: Asking) {
  return (
    <>
      <div className={GRID}>
        {(Object.keys(CHOICES) as Choosable[]).map((name) => (
          <Choice key={name} name={name} {...asking} />
        ))}
        <Rate {...asking} />
      </div>
      <div className={`${GRID} border-t pt-4`}>
        <Columns {...asking} />
      </div>
    </>
  );
}
