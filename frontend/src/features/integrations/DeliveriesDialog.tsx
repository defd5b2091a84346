import { useInfiniteQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { Link } from "react-router";
import { api, unwrap } from "@/api/client";
import { byPage } from "@/api/paging";
import type { Schemas } from "@/api/types";
import { t, translateProblem } from "@/i18n";
import { Badge, type Tone } from "@/ui/Badge";
import { Dialog } from "@/ui/Dialog";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { List } from "@/ui/Page";
import { TimeAgo } from "@/ui/TimeAgo";

type Arrival = Schemas["Arrival"];

const STATUSES: Record<Arrival["status"], [string, Tone]> = {
  pending: [t("Waiting"), "accent"],
  done: [t("Handled"), "good"],
  ignored: [t("Ignored"), "neutral"],
  refused: [t("Refused"), "warn"],
  failed: [t("Failed"), "bad"],
};

interface Props {
  route: "/api/git-hosts/{id}/deliveries" | "/api/chats/{id}/deliveries";
  source: { id: string; name: string };
  /** How to make one arrive. */
  advice: string;
  /** Words for the source's own names of events. */
  events?: Record<string, string>;
  onClose(): void;
}

export function DeliveriesDialog({ route, source, advice, events, onClose }: Props) {
  const query = useInfiniteQuery({
    queryKey: ["incoming-deliveries", source.id],
    ...byPage((cursor) =>
      unwrap(api.GET(route, { params: { path: { id: source.id }, query: { cursor, limit: 25 } } })),
    ),
    refetchInterval: 5000,
  });
  const empty = (
    <EmptyState icon={Inbox} title={t("Nothing has arrived")}>
      {advice}
    </EmptyState>
  );
  return (
    <Dialog
      wide
      title={t("Deliveries from {name}", { name: source.name })}
      description={t("What became of each in the last 30 days. Their text is not kept.")}
      onClose={onClose}
    >
      <div className="flex flex-col gap-3">
        <Loaded query={query}>
          {(arrivals) => (
            <List empty={empty}>
              {arrivals.map((arrival) => (
                <Delivery key={arrival.id} arrival={arrival} title={events?.[arrival.event]} />
              ))}
            </List>
          )}
        </Loaded>
        <LoadMore query={query}>{t("Show older")}</LoadMore>
      </div>
    </Dialog>
  );
}

function Delivery({ arrival, title }: { arrival: Arrival; title?: string }) {
  const [status, tone] = STATUSES[arrival.status];
  return (
    <li className="px-4 py-2.5">
      <div className="flex flex-wrap items-center gap-x-2">
        {title ? (
          <span className="font-medium">{title}</span>
        ) : (
          <code className="min-w-0 wrap-anywhere">{arrival.event}</code>
        )}
        <Badge tone={tone}>{status}</Badge>
        <TimeAgo time={arrival.created_at} className="ml-auto text-sm text-faint" />
      </div>
      <p className="text-sm text-muted wrap-anywhere">
        {translateProblem({ code: arrival.code, detail: arrival.outcome })}{" "}
        {arrival.session_id && (
          <Link to={`/sessions/${arrival.session_id}`} className="text-accent-ink underline">
            {t("Open the session")}
          </Link>
        )}
      </p>
    </li>
  );
}
