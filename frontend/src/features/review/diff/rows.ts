import type { ChangedFile, Hunk } from "@/api/types";
import { dropUniformReturns, type Line, type Patch, parsePatch, runsOf } from "./patch";

/** One line across the page: a line of a unified diff, or the two sides of a split one. */
export type Strip = [Line] | [Line | undefined, Line | undefined];

interface Placed {
  key: string;
  file: ChangedFile;
}

export interface FileRow extends Placed {
  kind: "file";
  folded: boolean;
}

/** Unchanged lines that are not shown. At the file's end, their number is unknown until it is read. */
export interface GapRow extends Placed {
  kind: "gap";
  size: number;
  edge?: "top" | "bottom";
}

/** A long hunk is several rows, so that only what is on screen is in the page. */
export interface LinesRow extends Placed {
  kind: "lines";
  hunk?: Hunk;
  opensHunk: boolean;
  strips: Strip[];
  /** All the lines that these are part of. */
  lines: Line[];
}

export type Row = FileRow | GapRow | LinesRow;

/** How many of a gap's lines are shown, from its top and from its bottom. */
export interface Opening {
  top: number;
  bottom: number;
}

export interface Layout {
  split: boolean;
  ignoreSpace: boolean;
  isFolded(file: ChangedFile): boolean;
  openings: Record<string, Opening>;
  /** The staged lines of each file that has been read, by its blob. */
  contents: Record<string, string[]>;
}

const ROW_LINES = 40;
const CONTEXT = 3;
const parsed = [new WeakMap<Hunk, Patch>(), new WeakMap<Hunk, Patch>()] as const;

export function patchOf(hunk: Hunk, ignoreSpace = false): Patch {
  const cache = parsed[ignoreSpace ? 1 : 0];
  const patch = cache.get(hunk) ?? parsePatch(hunk.patch, { ignoreSpace });
  cache.set(hunk, patch);
  return patch;
}

export const fileKey = (file: ChangedFile) => `file:${file.id}`;

const laidOut = new WeakMap<Layout, WeakMap<ChangedFile, Row[]>>();

/** A file keeps its rows for as long as it and the layout are the same, so a decision lays out one file. */
export function layOut(files: ChangedFile[], layout: Layout): Row[] {
  const known = laidOut.get(layout) ?? new WeakMap<ChangedFile, Row[]>();
  laidOut.set(layout, known);
  const all: Row[] = [];
  for (const file of files) {
    const folded = layout.isFolded(file);
    const header: Row = { kind: "file", key: fileKey(file), file, folded };
    const rows = known.get(file) ?? (folded ? [header] : [header, ...bodyOf(file, layout)]);
    known.set(file, rows);
    for (const row of rows) all.push(row);
  }
  return all;
}

function* bodyOf(file: ChangedFile, layout: Layout): Generator<Row> {
  const hasContext = file.status === "modified" || file.status === "renamed";
  // The first staged line that no hunk has shown, and how far its old number is from its new.
  let next = 1;
  let shift = 0;
  let mayGoOn = false;
  for (const hunk of file.hunks) {
    const { lines, oldStart, newStart } = patchOf(hunk, layout.ignoreSpace);
    if (hasContext && lines.length > 0) {
      const edge = next === 1 ? "top" : undefined;
      const gap = { key: `gap:${hunk.id}`, file, size: newStart - next, edge } as const;
      yield* gapOf(gap, next, oldStart - newStart, layout);
      const staged = lines.filter(
        ({ sign }) => sign !== (hunk.decision === "rejected" ? "+" : "-"),
      );
      next = Math.max(next, newStart + staged.length);
      shift = oldStart + lines.filter(({ sign }) => sign !== "+").length - next;
      mayGoOn = lines.length > CONTEXT && lines.slice(-CONTEXT).every(({ sign }) => sign === " ");
    }
    yield* rowsOf({ key: hunk.id, file }, lines, layout, hunk);
  }
  if (mayGoOn) {
    const size = (layout.contents[file.blob]?.length ?? Infinity) - next + 1;
    yield* gapOf({ key: `gap:${file.id}`, file, size, edge: "bottom" }, next, shift, layout);
  }
}

function* gapOf(gap: Omit<GapRow, "kind">, start: number, shift: number, layout: Layout) {
  const content = layout.contents[gap.file.blob];
  const opening = (content && layout.openings[gap.key]) || { top: 0, bottom: 0 };
  const top = Math.max(0, Math.min(opening.top, gap.size));
  const bottom = Math.max(0, Math.min(opening.bottom, gap.size - top));
  const shown = (part: string, from: number, count: number) => {
    const lines = (content?.slice(from - 1, from - 1 + count) ?? []).map(
      (text, index): Line => ({ sign: " ", text, old: from + index + shift, new: from + index }),
    );
    dropUniformReturns(lines);
    return rowsOf({ key: `${gap.key}:${part}`, file: gap.file }, lines, layout);
  };
  if (top > 0) yield* shown("top", start, top);
  if (gap.size > top + bottom) yield { ...gap, kind: "gap", size: gap.size - top - bottom } as Row;
  if (bottom > 0) yield* shown("bottom", start + gap.size - bottom, bottom);
}

function* rowsOf(
  { key, file }: Placed,
  lines: Line[],
  layout: Layout,
  hunk?: Hunk,
): Generator<Row> {
  const hasSides = layout.split && file.status !== "added" && file.status !== "deleted";
  const strips = hasSides ? sideBySide(lines) : lines.map((line): Strip => [line]);
  for (let at = 0; at === 0 || at < strips.length; at += ROW_LINES) {
    const part = { strips: strips.slice(at, at + ROW_LINES), opensHunk: !!hunk && at === 0 };
    yield { kind: "lines", key: at ? `${key}:${at}` : key, file, hunk, lines, ...part };
  }
}

function sideBySide(lines: Line[]): Strip[] {
  return runsOf(lines).flatMap(({ removed, added, same }) => [
    ...Array.from(
      { length: Math.max(removed.length, added.length) },
      (_, index): Strip => [removed[index], added[index]],
    ),
    ...same.map((line): Strip => [line, line]),
  ]);
}
