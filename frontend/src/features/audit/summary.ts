import type { AuditRecord } from "@/api/types";
import { describeDecision } from "@/features/approvals/words";
import { describeResumption } from "@/features/conversation/resumption";
import { describeCall } from "@/features/conversation/tools";
import { t } from "@/i18n";
import { shortHash } from "@/ui/format";

export type Detail = NonNullable<AuditRecord["detail"]>;

/** The fields of a detail that say most about it, best first. */
const TELLING = [
  ...["prompt", "message", "path", "pattern", "username", "name", "slug", "model", "route"],
  ...["status", "level", "role", "branch", "address", "instructions", "run_id"],
  ...["reason", "format", "url", "verifier", "question", "answer", "title", "text", "findings"],
];

/** One line for a record. Its detail is open-ended, so nothing about its shape is assumed. */
export function summarise({
  type,
  tool,
  detail,
}: Pick<AuditRecord, "tool" | "detail"> & { type?: string }): string {
  if (!detail) return tool ?? "";
  const text = (name: string) => (typeof detail[name] === "string" ? detail[name] : "");
  if (type === "agent.resume") return describeResumption(detail.cause);
  if (type === "approval:decide") return join(tool ?? "", describeDecision(detail));
  if (type?.startsWith("hook:")) return join(text("name"), tool ?? "", text("decision"));
  if (type === "agent.compact")
    return t("from {before, number} to {after, number} tokens", {
      before: Number(detail.tokens_before ?? 0),
      after: Number(detail.tokens_after ?? 0),
    });
  if (type === "audit:verify") return detail.ok ? t("The chain is whole") : text("reason");
  if (type === "audit:erase" && Array.isArray(detail.records))
    return t("{records, plural, one {# record} other {# records}}", {
      records: detail.records.reduce((sum, [first, last]) => sum + last - first + 1, 0),
    });
  if (type === "retention:update")
    return detail.days
      ? t("Content is kept for {days, plural, one {# day} other {# days}}", {
          days: Number(detail.days),
        })
      : t("Content is kept for ever");
  if (type === "repo:models")
    return detail.models
      ? Object.values(detail.models).join(", ") || t("No model")
      : t("Any model");
  if (tool) {
    const call = `${tool} ${describeCall(tool, detail.args).subject}`.trim();
    return join(call, outcome(detail));
  }
  if (text("decision") && Array.isArray(detail.hunks)) {
    return t(
      "{hunks, plural, one {# hunk} other {# hunks}} {decision, select, accepted {accepted} rejected {rejected} other {put back}}",
      { hunks: detail.hunks.length, decision: text("decision") },
    );
  }
  // A scripted model has no name worth reading, and its row carries a badge.
  const subject = detail.scripted === true ? "" : TELLING.map(text).find(Boolean);
  return join(
    shortHash(text("commit")),
    subject?.split("\n")[0],
    Array.isArray(detail.files_read) && detail.files_read.join(", "),
    ...measures(detail),
  );
}

export function outcome({ exit_code, ok, code }: Detail) {
  if (typeof exit_code === "number") return t("exit code {code}", { code: exit_code });
  return ok === false && (typeof code === "string" ? code.replaceAll("_", " ") : t("failed"));
}

function measures(detail: Detail) {
  const { iteration, messages, milliseconds, records } = detail;
  const tokens = Object.entries(detail)
    .filter(([name]) => name.endsWith("_tokens"))
    .reduce((sum, [, amount]) => sum + Number(amount), 0);
  return [
    typeof iteration === "number" && t("step {iteration}", { iteration }),
    typeof messages === "number" &&
      t("{messages, plural, one {# message} other {# messages}} sent", { messages }),
    tokens > 0 && t("{tokens, plural, one {# token} other {# tokens}}", { tokens }),
    typeof milliseconds === "number" && `${(milliseconds / 1000).toFixed(1)} s`,
    typeof records === "number" &&
      t("{records, plural, one {# record} other {# records}}", { records }),
  ];
}

function join(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** A command is recorded before it starts and again when it ends. This pairs the two. */
export function withResults(records: AuditRecord[]): [AuditRecord, AuditRecord?][] {
  const steps: [AuditRecord, AuditRecord?][] = [];
  for (const record of records) {
    // Some providers number their calls afresh in each reply, so the latest call is the one.
    const call =
      record.type === "tool:result" &&
      steps.findLast(
        ([each]) => each.tool === record.tool && each.detail?.call_id === record.detail?.call_id,
      );
    if (call) call[1] = record;
    else steps.push([record]);
  }
  return steps;
}
