import { language as LOCALE, t } from "@/i18n";

/** The first formatter of each kind takes tens of milliseconds to make, and most pages need few. */
function lazily<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}

const compact = lazily(
  () => new Intl.NumberFormat(LOCALE, { notation: "compact", maximumFractionDigits: 1 }),
);
const relative = lazily(() => new Intl.RelativeTimeFormat(LOCALE, { style: "narrow" }));
const moment = lazily(
  () => new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "medium" }),
);
const list = lazily(() => new Intl.ListFormat(LOCALE, { style: "narrow" }));

export function compactNumber(amount: number): string {
  return compact().format(amount);
}

/** Most model calls cost less than a cent, and must not read as free. */
export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.0001) return "<$0.0001";
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

export function shortHash(hash: string): string {
  return hash.slice(0, 7);
}

export function ago(time: Date, now: Date): string {
  const minutes = Math.floor((now.getTime() - time.getTime()) / 60_000);
  if (minutes < 1) return t("just now");
  if (minutes < 60) return relative().format(-minutes, "minute");
  if (minutes < 24 * 60) return relative().format(-Math.floor(minutes / 60), "hour");
  if (minutes < 7 * 24 * 60) return relative().format(-Math.floor(minutes / (24 * 60)), "day");
  return day(time);
}

export function day(time: Date): string {
  return time.toLocaleDateString(LOCALE, { dateStyle: "medium" });
}

export function dateTime(time: Date): string {
  return moment().format(time);
}

export function dateAndMinute(time: Date): string {
  return time.toLocaleString(LOCALE, { dateStyle: "medium", timeStyle: "short" });
}

export function joinList(entries: string[]): string {
  return list().format(entries);
}

export function fileSize(bytes: number): string {
  const [unit, scale] = bytes < 1e6 ? ["kilobyte", 1e3] : ["megabyte", 1e6];
  const amount = Math.max(bytes / scale, 0.1);
  return amount.toLocaleString(LOCALE, { style: "unit", unit, maximumFractionDigits: 1 });
}
