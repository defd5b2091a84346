import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { followEvents } from "@/features/conversation/eventStream";
import { afterPaint } from "@/ui/usePainted";
import { changeQuery } from "./change";

/** A change, kept up to date whoever writes to it. One caller on a page is enough. */
export function useLiveChange(id: string) {
  const queries = useQueryClient();
  const [offline, setOffline] = useState(false);
  useEffect(() => {
    const { queryKey } = changeQuery(id);
    async function catchUp() {
      // A read that is under way may have begun before the news, so another follows it.
      if (queries.isFetching({ queryKey })) await queries.prefetchQuery(changeQuery(id));
      await queries.invalidateQueries({ queryKey }, { cancelRefetch: false });
    }
    return followEvents(`${location.origin.replace(/^http/, "ws")}/ws/changes/${id}`, {
      onEvents: () => void catchUp(),
      onConnection(state) {
        setOffline(state === "reconnecting");
        if (state === "refused") void catchUp(); // the read says why, and what to do
      },
    });
  }, [id, queries]);

  const query = useQuery(changeQuery(id));
  const { refetch } = query;
  const partial = !!query.data?.more_files;
  useEffect(() => {
    if (partial) afterPaint().then(() => refetch({ cancelRefetch: false }));
  }, [partial, refetch]);
  // The first files alone cannot be reviewed, so a failure to read the rest is shown as one.
  return { query: partial && query.error ? { ...query, data: undefined } : query, offline };
}
