import { useInfiniteQuery } from "@tanstack/react-query";
import { Hand, History as HistoryIcon } from "lucide-react";
import { Link } from "react-router";
import { t, translateProblem } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { buttonClass } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { dateTime, shortHash } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { List, Row, Section } from "@/ui/Page";
import { type Automation, type BilledFiring, historyQuery } from "./api";
import { costOf, inZone, KINDS, StatusBadge } from "./words";

const LATE_MS = 5 * 60_000;

export function History({ automation }: { automation: Automation }) {
  const query = useInfiniteQuery(historyQuery(automation.id));
  const empty = (
    <EmptyState icon={HistoryIcon} title={t("Has not run yet")}>
      {automation.can_edit && t("Press “Run now” to try it.")}
    </EmptyState>
  );
  return (
    <Section title={t("History")}>
      <Loaded query={query}>
        {(firings) => (
          <List empty={empty}>
            {firings.map((firing) => (
              <FiringRow key={firing.id} firing={firing} zone={automation.time_zone} />
            ))}
          </List>
        )}
      </Loaded>
      <LoadMore query={query}>{t("Show earlier times")}</LoadMore>
    </Section>
  );
}

function describeCause(firing: BilledFiring, zone?: string | null): string {
  const { due_at, missed, commit, delivery_id } = firing;
  if (due_at) {
    const time = inZone(due_at, zone);
    return missed
      ? t("Due {time}, and {missed, plural, one {once} other {# times}} since", { time, missed })
      : t("Due {time}", { time });
  }
  if (commit) return t("Pushed to {commit}", { commit: shortHash(commit) });
  return delivery_id ? t("Delivery {id}", { id: delivery_id }) : t("Started by hand");
}

function FiringRow({ firing, zone }: { firing: BilledFiring; zone?: string | null }) {
  const { cause, status, problem, result, due_at, created_at, session_id } = firing;
  const lateness = due_at ? Date.parse(created_at) - Date.parse(due_at) : 0;
  const facts = [describeCause(firing, zone), session_id && costOf(firing.cost)];
  return (
    <Row
      icon={cause === "manual" ? Hand : KINDS[cause].icon}
      title={dateTime(new Date(created_at))}
      badges={
        <>
          <StatusBadge status={status} />
          {(firing.missed > 0 || lateness > LATE_MS) && <Badge>{t("Caught up")}</Badge>}
          {result === "committed" && <Badge tone="quiet">{t("Committed")}</Badge>}
          {result === "deleted" && <Badge tone="quiet">{t("Session deleted")}</Badge>}
          {status === "succeeded" && !result && <Badge tone="quiet">{t("No change")}</Badge>}
        </>
      }
      detail={facts.filter(Boolean).join(" · ")}
      actions={
        <>
          {result === "staged" && (
            <Link to={`/changes/${firing.change_id}`} className={buttonClass({ size: "sm" })}>
              {t("Review the change")}
            </Link>
          )}
          {session_id && result !== "deleted" && (
            <Link
              to={`/sessions/${session_id}`}
              className={buttonClass({ size: "sm", variant: "ghost" })}
            >
              {t("Open the session")}
            </Link>
          )}
        </>
      }
    >
      {problem && (
        <p className="pl-7 text-sm text-muted wrap-anywhere">
          {problem.code === "overlap"
            ? t("The run before it had not ended.")
            : translateProblem(problem)}
        </p>
      )}
    </Row>
  );
}
