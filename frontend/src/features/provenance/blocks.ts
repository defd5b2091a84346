import type { Schemas } from "@/api/types";
import type { Line } from "@/features/review/diff/patch";
import type { Blamed } from "./api";

/** As git counts them: only a line feed ends one. */
export function linesOf(content: string): Line[] {
  return content
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map((text, at) => ({ sign: " ", text, new: at + 1 }));
}

/** The first `most` lines, as slices of `linesOf`. Git may give one commit's neighbours apart. */
export function blocksOf(blame: Pick<Schemas["Blame"], "stretches" | "commits">, most: number) {
  const commits = new Map(blame.commits.map((each) => [each.commit, each]));
  const blocks: { start: number; end: number; commit: Blamed }[] = [];
  for (const { line, lines, commit: id } of blame.stretches.filter(({ line }) => line <= most)) {
    const [last, commit, end] = [blocks.at(-1), commits.get(id), Math.min(line - 1 + lines, most)];
    if (last && last.commit === commit) last.end = end;
    else if (commit) blocks.push({ start: line - 1, end, commit });
  }
  return blocks;
}
