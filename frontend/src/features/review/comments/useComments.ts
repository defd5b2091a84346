import { useQuery } from "@tanstack/react-query";
import { useCallback, useMemo, useState } from "react";
import { api, byId, unwrap } from "@/api/client";
import type { Change, ChangedFile, Hunk, Schemas } from "@/api/types";
import { readDraft, useDraft, writeDraft } from "@/ui/useDraft";
import { following } from "../api";
import type { Line } from "../diff/patch";
import type { Strip } from "../diff/rows";

/** A file, one of its hunks, or a row of that hunk. */
export interface Spot {
  path: string;
  hunk?: string | null;
  row?: number | null;
  line?: number | null;
}

export type Draft = Spot & { text: string };
export type Sent = Schemas["Comment"] & { id: string; author: string; outdated?: boolean };

export interface ThreadItems {
  sent: Sent[];
  drafts: Draft[];
}

export const spotKey = ({ path, hunk, row }: Spot) => JSON.stringify([hunk ?? path, row ?? null]);
const read = (json: string): Draft[] => JSON.parse(json || "[]");

/** Comments wait in this browser until they are sent together. They outlive a commit, as hunks do. */
export function useComments(change: Change, stamp: unknown, enabled: boolean) {
  const storeKey = `review:${change.session_id}`;
  const [json] = useDraft(storeKey);
  const drafts = useMemo(() => read(json), [json]);
  const [editing, setEditing] = useState<string>();
  const reviews = useQuery({
    ...following(change, "reviews", [change.revision, stamp], () =>
      unwrap(api.GET("/api/changes/{id}/reviews", byId(change.id))),
    ),
    enabled,
  }).data;
  const sent = useMemo(
    () =>
      (reviews?.results ?? []).flatMap(({ id, author_name: author, comments }) =>
        comments.map((comment, index): Sent => ({ ...comment, author, id: `${id}:${index}` })),
      ),
    [reviews],
  );

  const rewrite = useCallback(
    (edit: (drafts: Draft[]) => Draft[]) => {
      const edited = edit(read(readDraft(storeKey)));
      writeDraft(storeKey, edited.length > 0 ? JSON.stringify(edited) : "");
    },
    [storeKey],
  );
  const begin = useCallback(
    (spot: Spot) => {
      const key = spotKey(spot);
      rewrite((all) => {
        const kept = all.filter(({ text }) => text.trim());
        return kept.some((draft) => spotKey(draft) === key)
          ? kept
          : [...kept, { ...spot, text: "" }];
      });
      setEditing(key);
    },
    [rewrite],
  );

  return useMemo(() => {
    const where = (test: (spot: Spot) => boolean): ThreadItems => ({
      sent: sent.filter(test),
      drafts: drafts.filter(test),
    });

    return {
      reviews: reviews?.results ?? [],
      /** How many rejections and reviews the agent has yet to read. */
      unread: reviews?.unread ?? 0,
      written: drafts.filter(({ text }) => text.trim()),
      editing,
      open: drafts.find((draft) => spotKey(draft) === editing),
      begin,
      write: (spot: Spot, text: string) =>
        rewrite((all) => all.map((d) => (spotKey(d) === spotKey(spot) ? { ...d, text } : d))),
      discard: (gone: Spot[]) =>
        rewrite((all) =>
          all.filter((draft) => !gone.some((spot) => spotKey(spot) === spotKey(draft))),
        ),
      finish: () => setEditing(undefined),
      /** Also those whose hunk has since been replaced. */
      onFile(file: ChangedFile): ThreadItems {
        const found = where(
          (s) => s.path === file.path && !file.hunks.some(({ id }) => id === s.hunk),
        );
        return { ...found, sent: found.sent.map((each) => ({ ...each, outdated: !!each.hunk })) };
      },
      /** Also those whose line is not drawn, and what was said with its decision. */
      onHunk(hunk: Hunk, lines: Line[]): ThreadItems & { note: string } {
        const found = where((s) => s.hunk === hunk.id && !lines.some(({ row }) => row === s.row));
        return { ...found, note: hunk.decision === "pending" ? "" : hunk.comment };
      },
      onLines: (hunk: Hunk, strip: Strip) =>
        where((s) => s.hunk === hunk.id && strip.some((line) => line && line.row === s.row)),
    };
  }, [reviews, sent, drafts, editing, begin, rewrite]);
}

export type Comments = ReturnType<typeof useComments>;
