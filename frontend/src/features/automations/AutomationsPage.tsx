import { useQuery } from "@tanstack/react-query";
import { Plus, Zap } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { useCan } from "@/features/auth/me";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { List, Page, Row } from "@/ui/Page";
import { TimeAgo } from "@/ui/TimeAgo";
import { NewAutomationDialog } from "./AutomationDialog";
import { type Automation, automationsQuery } from "./api";
import { costOf, describeTrigger, KINDS, PausedBadge, StatusBadge } from "./words";

export function AutomationsPage() {
  const [adding, setAdding] = useState(false);
  const canWork = useCan("work");
  const empty = (
    <EmptyState icon={Zap} title={t("No automations")}>
      {t("Have an agent tidy up each night, follow a push, or look into what a webhook reports.")}
    </EmptyState>
  );
  return (
    <Page
      title={t("Automations")}
      description={t("Runs that start by themselves. What they change waits for review.")}
      action={
        canWork && (
          <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
            {t("Add an automation")}
          </Button>
        )
      }
    >
      <Loaded query={useQuery(automationsQuery)}>
        {(automations) => (
          <List empty={empty}>
            {automations.map((automation) => (
              <AutomationRow key={automation.id} automation={automation} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <NewAutomationDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}

function AutomationRow({ automation }: { automation: Automation }) {
  const { id, name, kind, repo_name, member_name, last_firing: last, last_30_days } = automation;
  return (
    <Row
      icon={KINDS[kind].icon}
      title={
        <Link to={`/automations/${id}`} className="hover:underline">
          {name}
        </Link>
      }
      badges={
        <>
          <PausedBadge automation={automation} />
          {automation.problem && !automation.paused && <Badge tone="warn">{t("Held up")}</Badge>}
          {automation.waiting_deliveries > 0 && (
            <Badge>{t("{count} waiting", { count: automation.waiting_deliveries })}</Badge>
          )}
        </>
      }
      detail={[describeTrigger(automation), repo_name, member_name].join(" · ")}
      actions={
        <div className="flex flex-col items-end gap-0.5 text-sm text-faint">
          <span className="flex items-center gap-2">
            {last ? <TimeAgo time={last.created_at} /> : t("Has not run yet")}
            {last && <StatusBadge status={last.status} />}
          </span>
          {last_30_days.runs > 0 &&
            t("{runs, plural, one {# run} other {# runs}} in 30 days · {cost}", {
              runs: last_30_days.runs,
              cost: costOf(last_30_days.cost),
            })}
        </div>
      }
    />
  );
}
