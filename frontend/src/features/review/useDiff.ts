import { useQueries, useQueryClient } from "@tanstack/react-query";
import { useCallback, useMemo, useRef, useState } from "react";
import type { ChangedFile } from "@/api/types";
import { toastError } from "@/ui/toastError";
import { contentQuery } from "./api";
import { type GapRow, type Layout, layOut, type Opening, type Row } from "./diff/rows";

type Content = readonly [blob: string, lines: string[]];
const byBlob = (reads: { data?: Content }[]) =>
  Object.fromEntries(reads.flatMap(({ data }) => (data ? [data] : [])));

/** Each row's index, by its key. A decision moves no row, and so keeps the same map. */
function useIndexes(rows: Row[]): Map<string, number> {
  const last = useRef({ rows: [] as Row[], indexes: new Map<string, number>() });
  return useMemo(() => {
    const before = last.current.rows;
    if (rows.length !== before.length || rows.some(({ key }, at) => key !== before[at]?.key)) {
      last.current = { rows, indexes: new Map(rows.map(({ key }, index) => [key, index])) };
    }
    return last.current.indexes;
  }, [rows]);
}

/** The rows of a diff, with what the reader has folded and expanded. */
export function useDiff(
  changeId: string,
  files: ChangedFile[],
  { split, ignoreSpace }: Pick<Layout, "split" | "ignoreSpace">,
  isViewed: (file: ChangedFile) => boolean,
) {
  const queries = useQueryClient();
  // By stamp, so that a file opens again when its hunks change.
  const [folds, setFolds] = useState<Record<string, boolean>>({});
  const [openings, setOpenings] = useState<Record<string, Opening>>({});
  const [expanded, setExpanded] = useState(new Set<string>());
  const contents = useQueries({
    queries: files.filter(({ id }) => expanded.has(id)).map((file) => contentQuery(changeId, file)),
    combine: byBlob,
  });
  const layout = useMemo(() => {
    const isFolded = (file: ChangedFile) => folds[file.stamp] ?? isViewed(file);
    return { split, ignoreSpace, isFolded, openings, contents };
  }, [split, ignoreSpace, folds, isViewed, openings, contents]);
  const rows = useMemo(() => layOut(files, layout), [files, layout]);

  return {
    rows,
    indexes: useIndexes(rows),
    setFolded: useCallback(
      (file: ChangedFile, to: boolean) => setFolds((all) => ({ ...all, [file.stamp]: to })),
      [],
    ),
    expand: useCallback(
      ({ key, file }: GapRow, { top = 0, bottom = 0 }: Partial<Opening>) => {
        queries.fetchQuery(contentQuery(changeId, file)).catch(toastError);
        setExpanded((all) => new Set(all).add(file.id));
        setOpenings(({ [key]: was, ...rest }) => ({
          ...rest,
          [key]: { top: top + (was?.top ?? 0), bottom: bottom + (was?.bottom ?? 0) },
        }));
      },
      [queries, changeId],
    ),
  };
}
