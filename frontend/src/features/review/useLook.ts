import { queryOptions, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useCallback, useEffect, useMemo, useRef } from "react";
import { api, byId, unwrap } from "@/api/client";
import type { Change, ChangedFile, Schemas } from "@/api/types";
import { toastError } from "@/ui/toastError";
import { following } from "./api";

/** A run of quick decisions moves the last look once, at its end. */
const PAUSE_MS = 1500;

const lookQuery = (id: string) =>
  queryOptions({
    queryKey: ["look", id],
    queryFn: () => unwrap(api.GET("/api/changes/{id}/look", byId(id))),
    staleTime: Infinity,
    gcTime: 0,
  });

/** Where this reviewer has got to: the files marked viewed, and what has changed since they looked. */
export function useLook(change: Change, stamp: string) {
  const { id } = change;
  const queries = useQueryClient();
  const look = useQuery(lookQuery(id)).data;
  const update = (part: Partial<Schemas["Look"]>) =>
    queries.setQueryData(lookQuery(id).queryKey, (held) => held && { ...held, ...part });
  const onError = (error: Error) => {
    toastError(error);
    return queries.invalidateQueries(lookQuery(id));
  };

  const { mutate: mark } = useMutation({
    scope: { id: `look:${id}` },
    mutationFn: (body: Schemas["ViewedRequest"]) =>
      unwrap(api.PUT("/api/changes/{id}/viewed", { ...byId(id), body })),
    onMutate: (body) => update({ viewed: { ...look?.viewed, [body.file_id]: body.stamp ?? "" } }),
    onError,
  });
  const { mutate: moveLook } = useMutation({
    scope: { id: `look:${id}` },
    mutationFn: (revision: number) =>
      unwrap(api.PUT("/api/changes/{id}/look", { ...byId(id), body: { revision } })),
    onSuccess: ({ revision }) => update({ revision }),
    onError,
  });

  const revision = look?.revision ?? undefined;
  const since = useQuery({
    ...following(change, "since", [revision, stamp], () =>
      unwrap(api.GET("/api/changes/{id}/look/since", byId(id))),
    ),
    enabled: revision !== undefined,
    staleTime: Infinity,
  });
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);

  const viewed = look?.viewed;
  const isViewed = useCallback((file: ChangedFile) => viewed?.[file.id] === file.stamp, [viewed]);
  const news = since.data?.results;
  return useMemo(() => {
    const markSeen = (at: number) => {
      clearTimeout(timer.current);
      moveLook(at);
    };
    return {
      revision,
      since: news,
      isViewed,
      setViewed: (file: ChangedFile, to: boolean) =>
        mark({ file_id: file.id, stamp: to ? file.stamp : null }),
      markSeen,
      /** After the reviewer's own decision, which is no news to them. Real news must stay news. */
      keepUp(at: number) {
        clearTimeout(timer.current);
        if (!news?.length) timer.current = setTimeout(markSeen, PAUSE_MS, at);
      },
    };
  }, [revision, news, isViewed, mark, moveLook]);
}

export type Look = ReturnType<typeof useLook>;
