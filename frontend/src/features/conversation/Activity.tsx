import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, byId, unwrap } from "@/api/client";
import type { Session } from "@/api/types";
import { SESSION_LISTS, sessionQuery } from "@/features/sessions/api";
import { t } from "@/i18n";
import { Spinner } from "@/ui/Spinner";
import type { Entry, EntryOf } from "./transcript";

/** No event says that the queue has moved, or that a worker has taken the run. */
const QUEUE_POLL_MS = 1500;

interface ActivityProps {
  session: Session;
  compacting: boolean;
  latest: Entry | undefined;
}

export function Activity({ session, compacting, latest }: ActivityProps) {
  const queued = !compacting && session.status !== "running" && session.last_run;
  const doing = compacting ? t("Compacting the conversation…") : t("Working…");
  const going =
    latest?.kind === "retry" ? <Countdown key={latest.seq} {...latest} after={doing} /> : doing;
  return (
    <p role="status" className="mt-2 flex h-7 items-center gap-2 text-faint">
      <Spinner className="text-accent-ink" />
      {queued ? <Place sessionId={session.id} runId={queued.id} /> : going}
    </p>
  );
}

function Countdown({ retry, time, after }: EntryOf<"retry"> & { after: string }) {
  // The server's clock may be ahead of this one, but the wait is never longer than it said.
  const [end] = useState(() => Math.min(Date.parse(time), Date.now()) + retry.wait_seconds * 1000);
  const [now, setNow] = useState(Date.now);
  const seconds = Math.ceil((end - now) / 1000);
  useEffect(() => {
    if (now >= end) return;
    const tick = setTimeout(() => setNow(Date.now()), (end - now) % 1000 || 1000);
    return () => clearTimeout(tick);
  }, [now, end]);
  if (seconds <= 0) return after;
  // The retry's own line has said it once, so a screen reader is spared the count.
  return (
    <span aria-hidden className="tabular-nums">
      {t("Trying again in {seconds} s…", { seconds })}
    </span>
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
