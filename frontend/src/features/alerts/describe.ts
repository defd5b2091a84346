import type { Budget } from "@/features/budgets/api";
import { budgetName } from "@/features/budgets/names";
import { t, translateProblem } from "@/i18n";
import { dollars } from "@/ui/format";
import type { Alert } from "./api";

type BudgetFacts = Pick<Budget, "scope" | "period" | "limit" | "spent"> & {
  subject: string | null;
  percent: number;
};

const KILLS: Record<string, string> = {
  timeout: t("running time"),
  memory: t("use of memory"),
  processes: t("number of processes"),
  disk: t("use of disk"),
  output: t("amount of output"),
};

/** In the reader's language where its kind is known, and otherwise in the server's words. */
export function describeAlert({ kind, facts, message }: Alert): string {
  if (kind === "quota") {
    const { repo, limit } = facts as { repo?: string; limit: string };
    const cause = KILLS[limit];
    if (repo && cause) return t("A command in {repo} was killed for its {cause}.", { repo, cause });
  }
  if (kind === "audit" && facts.first_bad_seq)
    return translateProblem({ code: "audit_broken", detail: message });
  if (kind === "git_host_token")
    return translateProblem({ code: "host_token_refused", detail: message });
  if (kind === "automation") {
    const { name, reason } = facts as { name: string; reason: string };
    return reason === "rights_lost"
      ? t("The automation “{name}” was paused, since its member has lost their rights.", { name })
      : t("The automation “{name}” was paused, since it keeps failing.", { name });
  }
  if (kind !== "budget") return message;
  const { scope, period, subject, percent, spent, limit } = facts as BudgetFacts;
  const values = {
    name: budgetName(scope, period, subject),
    spent: dollars(Number(spent)),
    limit: dollars(Number(limit)),
  };
  if (Number(spent) < 0.8 * Number(limit) && percent === 100) {
    return t("The budget “{name}” could not pay for a model call, at {spent} of {limit}.", values);
  }
  return percent < 100
    ? t("The budget “{name}” is 80% used: {spent} of {limit}.", values)
    : t(
        "The budget “{name}” is used up, at {spent} of {limit}. Runs stop until it is raised.",
        values,
      );
}
