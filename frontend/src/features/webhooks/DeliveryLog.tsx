import { useInfiniteQuery } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { t, translateProblem } from "@/i18n";
import { Badge, type Tone } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { CodeBlock } from "@/ui/CodeBlock";
import { Dialog } from "@/ui/Dialog";
import { Disclosure } from "@/ui/Disclosure";
import { EmptyState } from "@/ui/EmptyState";
import { dateTime } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { ErrorNotice } from "@/ui/Notice";
import { List, Row } from "@/ui/Page";
import { TimeAgo } from "@/ui/TimeAgo";
import { type Delivery, deliveriesQuery, usePing, useRedeliver, type Webhook } from "./api";

const STATES: Record<Delivery["status"], [Tone, string]> = {
  pending: ["warn", t("Waiting")],
  delivered: ["good", t("Delivered")],
  failed: ["bad", t("Failed")],
};

export function DeliveryLog({ hook, onClose }: { hook: Webhook; onClose(): void }) {
  const query = useInfiniteQuery(deliveriesQuery(hook.id));
  const ping = usePing(hook.id);
  const empty = (
    <EmptyState icon={Send} title={t("Nothing was sent in the last 30 days")}>
      {t("Send a test to see whether it answers.")}
    </EmptyState>
  );
  return (
    <Dialog wide title={t("Deliveries")} description={hook.url} onClose={onClose}>
      <div className="flex flex-col gap-3">
        <Button className="self-start" busy={ping.isPending} onClick={() => ping.mutate()}>
          {t("Send a test")}
        </Button>
        <ErrorNotice error={ping.error} />
        <Loaded query={query}>
          {(deliveries) => (
            <List empty={empty}>
              {deliveries.map((delivery) => (
                <DeliveryRow key={delivery.id} hookId={hook.id} delivery={delivery} />
              ))}
            </List>
          )}
        </Loaded>
        <LoadMore query={query}>{t("Show older deliveries")}</LoadMore>
      </div>
    </Dialog>
  );
}

function outcomeOf({ http_status: status, problem }: Delivery["attempts"][number]): string {
  if (status === null) return problem ? translateProblem(problem) : "";
  return status >= 300 && status < 400
    ? t("It answered {status}. Redirects are not followed.", { status })
    : t("It answered {status}.", { status });
}

function DeliveryRow({ hookId, delivery }: { hookId: string; delivery: Delivery }) {
  const again = useRedeliver(hookId, delivery.id);
  const [tone, state] = STATES[delivery.status];
  const { attempts, next_attempt_at: next } = delivery;
  const last = attempts.at(-1);
  const problem = last?.problem && outcomeOf(last);
  const tries = attempts.map((each) =>
    [dateTime(new Date(each.time)), `${each.milliseconds} ms`, outcomeOf(each)].join(" · "),
  );
  return (
    <Row
      icon={Send}
      title={delivery.event}
      badges={<Badge tone={tone}>{state}</Badge>}
      detail={<TimeAgo time={delivery.created_at} />}
      actions={
        <Button size="sm" busy={again.isPending} onClick={() => again.mutate()}>
          {t("Send again")}
        </Button>
      }
    >
      <div className="flex flex-col gap-2 sm:pl-7">
        {problem && (
          <p className="text-sm text-bad wrap-anywhere">
            {problem} {next && t("Next try: {time}.", { time: dateTime(new Date(next)) })}
          </p>
        )}
        <ErrorNotice error={again.error} />
        <Disclosure summary={t("Message and attempts")}>
          <CodeBlock label={`webhook-id: ${delivery.id}`}>
            {JSON.stringify(delivery.payload, null, 2)}
          </CodeBlock>
          {tries.length > 0 && <CodeBlock label={t("Attempts")}>{tries.join("\n")}</CodeBlock>}
        </Disclosure>
      </div>
    </Row>
  );
}
