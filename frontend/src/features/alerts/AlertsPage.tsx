import { useInfiniteQuery } from "@tanstack/react-query";
import { CheckCheck, TriangleAlert, Wallet } from "lucide-react";
import { Link } from "react-router";
import { useCan } from "@/features/auth/me";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { ErrorNotice } from "@/ui/Notice";
import { List, Page } from "@/ui/Page";
import { TimeAgo } from "@/ui/TimeAgo";
import { type Alert, alertsQuery, useMarkSeen } from "./api";
import { describeAlert } from "./describe";

const LINK = "underline hover:text-ink";

export function AlertsPage() {
  const query = useInfiniteQuery(alertsQuery);
  const marking = useMarkSeen();
  const mark = (
    <Button icon={CheckCheck} busy={marking.isPending} onClick={() => marking.mutate()}>
      {t("Mark all as seen")}
    </Button>
  );
  const empty = (
    <EmptyState icon={TriangleAlert} title={t("No alerts")}>
      {t(
        "One appears here when a budget runs low, a command hits a limit, an automation is paused or the record fails.",
      )}
    </EmptyState>
  );
  return (
    <Page
      title={t("Alerts")}
      description={t("Admins get every alert, and other members those that concern them.")}
      action={query.data?.some((alert) => !alert.seen) && mark}
    >
      <ErrorNotice error={marking.error} />
      <Loaded query={query}>
        {(alerts) => (
          <List empty={empty}>
            {alerts.map((alert) => (
              <AlertRow key={alert.id} alert={alert} />
            ))}
          </List>
        )}
      </Loaded>
      <LoadMore query={query}>{t("Show older alerts")}</LoadMore>
    </Page>
  );
}

function AlertRow({ alert }: { alert: Alert }) {
  const Icon = alert.kind === "budget" ? Wallet : TriangleAlert;
  const { run_id, automation_id } = alert.facts;
  const canAudit = useCan("audit");
  return (
    <li className="flex gap-3 px-4 py-3">
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0 text-faint" />
      <div className="min-w-0 flex-1">
        <p className="wrap-anywhere">{describeAlert(alert)}</p>
        <p className="flex flex-wrap gap-x-3 text-sm text-faint">
          <TimeAgo time={alert.created_at} />
          {alert.kind === "budget" && (
            <Link to="/settings/budgets" className={LINK}>
              {t("Budgets and limits")}
            </Link>
          )}
          {typeof automation_id === "string" && (
            <Link to={`/automations/${automation_id}`} className={LINK}>
              {t("Open the automation")}
            </Link>
          )}
          {canAudit && alert.kind === "audit" && (
            <Link to="/audit" className={LINK}>
              {t("View the record")}
            </Link>
          )}
          {canAudit && typeof run_id === "string" && (
            <Link to={`/audit?run=${run_id}`} className={LINK}>
              {t("View the record")}
            </Link>
          )}
        </p>
      </div>
      {!alert.seen && <Badge tone="warn">{t("Unseen")}</Badge>}
    </li>
  );
}
