import { t, translateProblem } from "@/i18n";
import { Notice } from "@/ui/Notice";
import type { PullRequest } from "./api";

export function PullRequestLink({ pull }: { pull: PullRequest }) {
  if (!pull.url) return t("No pull request yet");
  return (
    <a href={pull.url} target="_blank" rel="noreferrer" className="underline hover:text-ink">
      {t("Pull request #{number}", { number: String(pull.number) })}
    </a>
  );
}

export function troubleWith({ problem }: PullRequest): string | null {
  return problem && translateProblem(problem);
}

export function PullRequestTrouble({ pull }: { pull: PullRequest | null }) {
  const trouble = pull && troubleWith(pull);
  if (!trouble) return null;
  return (
    <Notice
      tone="warn"
      title={t("The pull request is not up to date. It is tried again by itself.")}
    >
      {trouble}
    </Notice>
  );
}
