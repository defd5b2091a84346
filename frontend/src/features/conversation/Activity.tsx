import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, byId, unwrap } from "@/api/client";
import type { Session } from "@/api/types";
import { SESSION_LISTS, sessionQuery } from "@/features/sessions/api";
import { t } from "@/i18n";
import { Spinner } from "@/ui/Spinner";

/** No event says that the queue has moved, or that a worker has taken the run. */
const QUEUE_POLL_MS = 1500;

export function Activity({ session, compacting }: { session: Session; compacting: boolean }) {
  const queued = !compacting && session.status !== "running" && session.last_run;
  const doing = compacting ? t("Compacting the conversation…") : t("Working…");
  return (
    <p role="status" className="mt-2 flex h-7 items-center gap-2 text-faint">
      <Spinner className="text-accent-ink" />
      {queued ? <Place sessionId={session.id} runId={queued.id} /> : doing}
    </p>
  );
}

function Place({ sessionId, runId }: { sessionId: string; runId: string }) {
  const queries = useQueryClient();
  const { data: run } = useQuery({
    queryKey: ["run", runId],
    queryFn: () => unwrap(api.GET("/api/agent/runs/{id}", byId(runId))),
    refetchInterval: QUEUE_POLL_MS,
  });
  const taken = run !== undefined && !["queued", "waiting"].includes(run.status);

  useEffect(() => {
    if (!taken) return;
    queries.invalidateQueries({ queryKey: sessionQuery(sessionId).queryKey });
    queries.invalidateQueries({ queryKey: SESSION_LISTS });
  }, [taken, sessionId, queries]);

  if (taken) return t("Working…");
  if (!run?.queue_position) return t("Waiting for a worker…");
  return t("{place, plural, =1 {Next in the queue} other {Number # in the queue}}", {
    place: run.queue_position,
  });
}
