/** Calendar days, written as 2026-03-01. They are reckoned in UTC, where each has 24 hours. */

import { language } from "@/i18n";

const DAY = 86_400_000;

export function today(): string {
  const now = new Date();
  return dayAt(now.getTime() - now.getTimezoneOffset() * 60_000);
}

function dayAt(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function isDay(text: string | null): text is string {
  const time = Date.parse(text ?? "");
  return /^2\d{3}-/.test(text ?? "") && !Number.isNaN(time) && dayAt(time) === text;
}

export function addDays(day: string, days: number): string {
  return dayAt(Date.parse(day) + days * DAY);
}

export function daysFrom(first: string, last: string): string[] {
  const length = (Date.parse(last) - Date.parse(first)) / DAY + 1;
  return Array.from({ length }, (_, days) => addDays(first, days));
}

const SHORT = new Intl.DateTimeFormat(language, {
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});

export function shortDay(day: string): string {
  return SHORT.format(Date.parse(day));
}
