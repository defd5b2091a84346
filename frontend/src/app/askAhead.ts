import type { FetchQueryOptions, QueryClient, QueryKey } from "@tanstack/react-query";
import { matchPath } from "react-router";
import { meQuery } from "@/features/auth/api";
import { latestEventsQuery } from "@/features/conversation/api";
import { changeQuery } from "@/features/review/change";
import { sessionQuery } from "@/features/sessions/api";

/** Long enough for the page's script to arrive and ask for it too. */
const KEPT_MS = 3000;

/** Takes up the reads that the server's `preloads.py` has begun, while the page's script loads. */
export function askAhead(queries: QueryClient) {
  function ask<Data, Key extends QueryKey>(query: FetchQueryOptions<Data, Error, Data, Key>) {
    queries.setQueryDefaults(query.queryKey, {
      refetchOnMount: ({ state }) =>
        state.dataUpdateCount > 1 || Date.now() - state.dataUpdatedAt > KEPT_MS,
    });
    queries.prefetchQuery(query);
  }
  const idIn = (pattern: string) => matchPath(pattern, location.pathname)?.params.id;
  const [session, change] = [idIn("/sessions/:id"), idIn("/changes/:id")];
  if (session || change) ask(meQuery);
  if (change) ask({ ...changeQuery(change), gcTime: KEPT_MS });
  if (!session) return;
  ask(sessionQuery(session));
  ask(latestEventsQuery(session));
}
