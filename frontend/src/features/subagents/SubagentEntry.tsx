import { useQuery } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import type { ComponentType } from "react";
import type { EventData, Session } from "@/api/types";
import { approvalsQuery } from "@/features/approvals/api";
import { useCan } from "@/features/auth/me";
import { Aside } from "@/features/conversation/Aside";
import { Fold } from "@/features/conversation/Fold";
import type { Entry } from "@/features/conversation/transcript";
import { sessionQuery } from "@/features/sessions/api";
import { useLiveSession } from "@/features/sessions/useLiveSession";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Loaded } from "@/ui/Loaded";
import { Markdown } from "@/ui/Markdown";
import { Spinner } from "@/ui/Spinner";

const APPROVALS_POLL_MS = 4000;
const STATUSES = {
  running: <Spinner className="text-accent-ink" />,
  succeeded: <span className="shrink-0 text-sm text-good">{t("Finished")}</span>,
  failed: <span className="shrink-0 text-sm text-bad">{t("Failed")}</span>,
  stopped: <span className="shrink-0 text-sm">{t("Stopped")}</span>,
  queued: <span className="shrink-0 text-sm text-faint">{t("Queued")}</span>,
};

interface Nesting {
  View: ComponentType<{ entry: Entry }>;
}

/** Its own transcript is read, and followed, only while it is open. */
export function SubagentEntry({ subagent, View }: Nesting & { subagent: EventData<"subagent"> }) {
  const { title, status, subagent_session_id: id } = subagent;
  const { data: approvals } = useQuery({
    ...approvalsQuery,
    enabled: useCan("work") && status === "running",
    refetchInterval: APPROVALS_POLL_MS,
  });
  const asking = status === "running" && approvals?.some(({ session_id }) => session_id === id);
  const badge = asking ? <Badge tone="warn">{t("Needs approval")}</Badge> : STATUSES[status];
  return (
    <div className="ml-5.5">
      {id ? (
        <Fold icon={Bot} label={title} status={badge}>
          <Opened id={id} title={title} View={View} />
        </Fold>
      ) : (
        <Aside icon={Bot}>
          <span className="mr-1">{title}</span> {badge}
        </Aside>
      )}
    </div>
  );
}

function Opened({ id, title, View }: Nesting & { id: string; title: string }) {
  return (
    <section aria-label={t("Subagent: {title}", { title })} className="-ml-4 border-l pl-3.5">
      <Loaded query={useQuery(sessionQuery(id))}>
        {(session) => <Steps session={session} View={View} />}
      </Loaded>
    </section>
  );
}

function Steps({ session, View }: Nesting & { session: Session }) {
  const { entries, partial } = useLiveSession(session).transcript;
  return (
    <>
      {entries.map((entry) =>
        // An agent wrote this prompt, and a reviewer's holds a whole diff.
        entry.kind === "prompt" ? (
          <Fold key={entry.seq} icon={Bot} label={t("Its task")}>
            <p className="whitespace-pre-wrap text-muted wrap-anywhere">{entry.text}</p>
          </Fold>
        ) : (
          <View key={entry.seq} entry={entry} />
        ),
      )}
      {partial && <Markdown text={partial} />}
    </>
  );
}
