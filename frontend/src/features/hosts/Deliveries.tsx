import { useInfiniteQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api/types";
import { t, translateProblem } from "@/i18n";
import { Badge, type Tone } from "@/ui/Badge";
import { Dialog } from "@/ui/Dialog";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { List } from "@/ui/Page";
import { TimeAgo } from "@/ui/TimeAgo";
import { deliveriesQuery, type GitHost } from "./api";

type Arrival = Schemas["Arrival"];

const STATUSES: Record<Arrival["status"], [string, Tone]> = {
  pending: [t("Waiting"), "accent"],
  done: [t("Handled"), "good"],
  ignored: [t("Ignored"), "neutral"],
  refused: [t("Refused"), "warn"],
  failed: [t("Failed"), "bad"],
};

export function Deliveries({ host, onClose }: { host: GitHost; onClose(): void }) {
  const query = useInfiniteQuery(deliveriesQuery(host.id));
  const empty = (
    <EmptyState icon={Inbox} title={t("Nothing has arrived")}>
      {t("Push to a connected repository. If that does not show here, check its webhook.")}
    </EmptyState>
  );
  return (
    <Dialog
      wide
      title={t("Deliveries from {name}", { name: host.name })}
      description={t("What became of each in the last 30 days. Their text is not kept.")}
      onClose={onClose}
    >
      <div className="flex flex-col gap-3">
        <Loaded query={query}>
          {(arrivals) => (
            <List empty={empty}>
              {arrivals.map((arrival) => (
                <Delivery key={arrival.id} arrival={arrival} />
              ))}
            </List>
          )}
        </Loaded>
        <LoadMore query={query}>{t("Show older")}</LoadMore>
      </div>
    </Dialog>
  );
}

function Delivery({ arrival }: { arrival: Arrival }) {
  const [status, tone] = STATUSES[arrival.status];
  return (
    <li className="px-4 py-2.5">
      <div className="flex flex-wrap items-center gap-x-2">
        <code className="min-w-0 wrap-anywhere">{arrival.event}</code>
        <Badge tone={tone}>{status}</Badge>
        <TimeAgo time={arrival.created_at} className="ml-auto text-sm text-faint" />
      </div>
      <p className="text-sm text-muted wrap-anywhere">
        {translateProblem(arrival.code, arrival.outcome)}{" "}
        {arrival.session_id && (
          <Link to={`/sessions/${arrival.session_id}`} className="text-accent-ink underline">
            {t("Open the session")}
          </Link>
        )}
      </p>
    </li>
  );
}
