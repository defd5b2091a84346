import { t } from "@/i18n";
import { dateAndMinute } from "@/ui/format";

export function deadline(time: string): string {
  return t("Denied unless answered by {time}", { time: dateAndMinute(new Date(time)) });
}

/** Takes an event's data or a record's detail. */
export function describeDecision({
  decision,
  scope,
  actor_name,
  args,
}: Record<string, unknown>): string {
  const who = { actor: String(actor_name) };
  if (decision === "expired") return t("Nobody answered in time, so the call was denied");
  if (decision === "withdrawn") return t("The approval was withdrawn");
  if (decision === "denied") return t("{actor} denied the call", who);
  if (scope === "rule") return t("{actor} approved the call, and made it a rule", who);
  if (scope === "session") return t("{actor} approved the call for this session", who);
  return args
    ? t("{actor} edited and approved the call", who)
    : t("{actor} approved the call", who);
}
