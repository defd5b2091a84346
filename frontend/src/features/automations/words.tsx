import { CalendarClock, GitCommitHorizontal, Webhook } from "lucide-react";
import { language, t } from "@/i18n";
import { Badge, type Tone } from "@/ui/Badge";
import { dollars, joinList } from "@/ui/format";
import type { Automation, Firing } from "./api";

export const KINDS = {
  schedule: { label: t("Schedule"), icon: CalendarClock },
  push: { label: t("Push"), icon: GitCommitHorizontal },
  webhook: { label: t("Webhook"), icon: Webhook },
};

export const OVERLAPS = {
  wait: t("Wait for it"),
  skip: t("Skip"),
  allow: t("Start another"),
};

const STATUSES: Record<Firing["status"], [string, Tone]> = {
  queued: [t("Queued"), "accent"],
  running: [t("Running"), "accent"],
  waiting: [t("Waiting"), "warn"],
  succeeded: [t("Finished"), "good"],
  failed: [t("Failed"), "bad"],
  stopped: [t("Stopped"), "neutral"],
  skipped: [t("Skipped"), "neutral"],
};

export function StatusBadge({ status }: Pick<Firing, "status">) {
  const [label, tone] = STATUSES[status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function PausedBadge({ automation }: { automation: Automation }) {
  if (!automation.paused) return null;
  return (
    <Badge tone={automation.pause_reason === "asked" ? "neutral" : "bad"}>{t("Paused")}</Badge>
  );
}

export function describeTrigger({ kind, cron, time_zone, paths }: Automation): string {
  if (kind === "schedule") return `${cron} (${time_zone})`;
  if (kind === "webhook") return t("A signed webhook");
  return paths?.length ? t("A push to {paths}", { paths: joinList(paths) }) : t("Any push");
}

/** As the clock reads where the schedule is. A browser may know fewer zones than the server. */
export function inZone(time: string, timeZone?: string | null): string {
  const parts = { weekday: "short", month: "short", day: "numeric", year: "numeric" } as const;
  const clock = { hour: "2-digit", minute: "2-digit", timeZoneName: "short" } as const;
  const format = (zone?: string) =>
    new Date(time).toLocaleString(language, { ...parts, ...clock, timeZone: zone });
  try {
    return format(timeZone ?? undefined);
  } catch {
    return format();
  }
}

export function costOf(cost: string | null): string {
  return cost === null ? t("No price") : dollars(Number(cost));
}
