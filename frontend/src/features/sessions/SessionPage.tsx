import { useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { Link, useParams } from "react-router";
import { hasCode, type Problem } from "@/api/problem";
import type { Session } from "@/api/types";
import { latestEventsQuery } from "@/features/conversation/api";
import { Conversation } from "@/features/conversation/Conversation";
import { Steps } from "@/features/forks/Steps";
import { t } from "@/i18n";
import { buttonClass } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { DocumentTitle } from "@/ui/Page";
import { usePainted } from "@/ui/usePainted";
import { sessionQuery } from "./api";
import { SessionHeader } from "./SessionHeader";
import { SplitView } from "./SplitView";
import { titleOf } from "./status";
import { useLiveSession } from "./useLiveSession";
import { WorkArea } from "./WorkArea";

export function SessionPage() {
  const { id = "" } = useParams();
  const query = useQuery(sessionQuery(id));
  useQuery(latestEventsQuery(id)); // so that it does not wait for the session
  if (hasCode(query.error, "not_your_session", "session_reads_more"))
    return <Refused problem={query.error} />;
  return <Loaded query={query}>{(session) => <Workspace key={id} session={session} />}</Loaded>;
}

/** Who may not read a conversation may still review its hunks on their own paths. */
function Refused({ problem }: { problem: Problem }) {
  const change = "change_id" in problem.extra && (
    <Link
      to={`/changes/${problem.extra.change_id}`}
      className={buttonClass({ variant: "primary" })}
    >
      {t("Review its change")}
    </Link>
  );
  return (
    <EmptyState icon={Lock} title={t("This conversation is closed to you")} action={change}>
      {problem.message}
    </EmptyState>
  );
}

function Workspace({ session }: { session: Session }) {
  const { transcript, stored, connection } = useLiveSession(session);
  const painted = usePainted();
  return (
    <>
      <DocumentTitle>{titleOf(session)}</DocumentTitle>
      <SessionHeader
        session={session}
        spent={transcript.spent}
        fill={transcript.fill}
        connection={connection}
      />
      <SplitView
        conversation={
          <Steps session={session} transcript={transcript}>
            <Conversation session={session} transcript={transcript} connection={connection} />
          </Steps>
        }
        work={painted && <WorkArea session={session} events={stored} />}
      />
    </>
  );
}
