import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Link, useParams } from "react-router";
import { t, translateProblem } from "@/i18n";
import { CodeBlock } from "@/ui/CodeBlock";
import { Fact } from "@/ui/Fact";
import { joinList } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { CARD, Page } from "@/ui/Page";
import { type Automation, automationQuery } from "./api";
import { Controls } from "./Controls";
import { History } from "./History";
import { WebhookSection } from "./WebhookSection";
import { costOf, describeTrigger, inZone, OVERLAPS } from "./words";

const PAUSES = {
  asked: t("It is paused."),
  failing: t("It was paused because it kept failing."),
  rights_lost: t("It was paused because its member lost their rights."),
};

export function AutomationPage() {
  const { id = "" } = useParams();
  const back = (
    <Link to="/automations" className="underline hover:text-ink">
      {t("All automations")}
    </Link>
  );
  return (
    <Loaded query={useQuery(automationQuery(id))}>
      {(automation) => (
        <Page
          key={id}
          title={automation.name}
          description={back}
          action={<Controls automation={automation} />}
        >
          <Standing automation={automation} />
          <Facts automation={automation} />
          <CodeBlock label={t("Prompt")}>{automation.prompt}</CodeBlock>
          {automation.webhook_url && (
            <WebhookSection automation={automation} url={automation.webhook_url} />
          )}
          <History automation={automation} />
        </Page>
      )}
    </Loaded>
  );
}

function Standing({ automation: { pause_reason, problem, failures } }: { automation: Automation }) {
  const why = problem && translateProblem(problem);
  if (pause_reason) {
    return (
      <Notice tone={problem ? "bad" : "info"} title={PAUSES[pause_reason]}>
        {why ?? t("What happens meanwhile is not caught up.")}
      </Notice>
    );
  }
  if (why) {
    return (
      <Notice tone="warn" title={t("It is held up, and will try again.")}>
        {why}
      </Notice>
    );
  }
  if (failures === 0) return null;
  return (
    <Notice tone="warn">
      {t(
        "It has failed {failures, plural, one {once} other {# times in a row}}. A third failure in a row pauses it.",
        { failures },
      )}
    </Notice>
  );
}

function Facts({ automation }: { automation: Automation }) {
  const { repo_name, branch, next_at, time_zone, except_paths, last_30_days } = automation;
  return (
    <dl className={clsx(CARD, "grid gap-x-10 px-4 py-3 sm:grid-cols-2")}>
      <Fact name={t("Starts on")}>{describeTrigger(automation)}</Fact>
      {next_at && <Fact name={t("Next time")}>{inZone(next_at, time_zone)}</Fact>}
      {!!except_paths?.length && <Fact name={t("Except")}>{joinList(except_paths)}</Fact>}
      <Fact name={t("Repository")}>{branch ? `${repo_name} · ${branch}` : repo_name}</Fact>
      <Fact name={t("Acts as")}>{automation.member_name}</Fact>
      <Fact name={t("While a run is going")}>{OVERLAPS[automation.overlap ?? "skip"]}</Fact>
      {automation.webhook_url && (
        <Fact name={t("Deliveries waiting")}>{automation.waiting_deliveries}</Fact>
      )}
      {automation.channel && <Fact name={t("Report to a chat")}>{automation.channel}</Fact>}
      <Fact name={t("Runs in 30 days")}>{last_30_days.runs}</Fact>
      <Fact name={t("Cost in 30 days")}>{costOf(last_30_days.cost)}</Fact>
    </dl>
  );
}
