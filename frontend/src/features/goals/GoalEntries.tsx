import { Target } from "lucide-react";
import type { EventData } from "@/api/types";
import { Aside } from "@/features/conversation/Aside";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Markdown } from "@/ui/Markdown";
import { CARD } from "@/ui/Page";

export function GoalSet({ goal }: { goal: EventData<"goal_set"> }) {
  return (
    <Aside icon={Target} tint="text-accent-ink">
      <span className="whitespace-pre-wrap text-ink">{t("Goal: {text}", { text: goal.text })}</span>
      <span className="block text-sm text-faint">
        {t("Proved by {checks}, within {rounds, plural, one {# round} other {# rounds}}.", {
          checks: [...goal.checks, t("a review")].join(" + "),
          rounds: goal.rounds,
        })}
      </span>
    </Aside>
  );
}

export function GoalRound({ found }: { found: EventData<"goal_round"> }) {
  const { round, rounds, met, checks, reviewer_agrees: agrees, findings } = found;
  const title = met ? t("The goal is met") : t("The goal is not met");
  return (
    <article aria-label={title} className={`${CARD} my-2 flex flex-col gap-2 p-3`}>
      <p className="flex flex-wrap items-center gap-2">
        <Target aria-hidden className={met ? "size-4 text-good" : "size-4 text-warn"} />
        <span className="font-medium">{title}</span>
        <span className="mr-auto text-sm text-faint">
          {t("Round {round} of {rounds}", { round, rounds })}
        </span>
        {checks.map(({ command, passed }, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the list is fixed
          <Badge key={place} tone={passed ? "good" : "bad"}>
            {passed ? t("{command} passed", { command }) : t("{command} failed", { command })}
          </Badge>
        ))}
        <Badge tone={agrees ? "good" : "bad"}>
          {agrees ? t("Reviewer agrees") : t("Reviewer objects")}
        </Badge>
      </p>
      {findings && <Markdown text={findings} />}
    </article>
  );
}
