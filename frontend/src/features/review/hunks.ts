import type { ChangedFile, Decision, Hunk, Schemas } from "@/api/types";

export function hunksOf(files: ChangedFile[], decision?: Decision): Hunk[] {
  // Loops, since each key press counts thousands of hunks and `flatMap` is slow.
  const found: Hunk[] = [];
  for (const { hunks } of files) {
    for (const hunk of hunks) if (!decision || hunk.decision === decision) found.push(hunk);
  }
  return found;
}

/** In the order of a tree, where a folder's files stay together. */
export function inTreeOrder(files: ChangedFile[]): ChangedFile[] {
  const keyed = files.map((file) => ({ file, key: file.path.replaceAll("/", "\0") }));
  keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  return keyed.map(({ file }) => file);
}

const NO_HUNK = { kind: "edit", decision: "pending", summary: "", comment: "", step: "" } as const;
const NO_FACTS = { conflict: false, arrived: 0, sizes: null, paths: null, modes: null };

/** What changed since the last look, in the shape that the diff draws. Nothing in it can be decided. */
export function asFiles(since: Schemas["FileSince"][]): ChangedFile[] {
  const files = since.map(({ path, patches }, index): ChangedFile => {
    const id = `since:${index}:${path}`;
    const hunks = patches.map((patch, number) => {
      const [added = 0, removed = 0] = ["\n+", "\n-"].map((sign) => patch.split(sign).length - 1);
      return { ...NO_HUNK, ...NO_FACTS, id: `${id}:${number}`, patch, added, removed };
    });
    return { id, stamp: id, path, old_path: null, status: "modified", blob: "", flags: [], hunks };
  });
  return inTreeOrder(files);
}
