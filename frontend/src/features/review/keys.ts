import { type RefObject, useEffect, useEffectEvent } from "react";
import type { Decision } from "@/api/types";
import { type Command, useCommands } from "@/features/palette/commands";
import { t } from "@/i18n";
import type { Review } from "./context";
import { type Cursor, isFile, nextLine, opensHunk, type Span, seek } from "./diff/cursor";
import { fileKey, type Row } from "./diff/rows";
import { hunksOf } from "./hunks";
import type { View } from "./useView";

export type Key = Command & { keys: string; repeats?: boolean };
export type DialogName = "help" | "send" | "commit";

interface Controls {
  review: Review;
  view: View;
  rows: Row[];
  cursor: Cursor | undefined;
  /** The cursor's row. */
  at: number | undefined;
  screen: RefObject<Span>;
  undo(): void;
  open(dialog: DialogName): void;
}

export function keysOf({ review, view, rows, cursor, at, screen, undo, open }: Controls): Key[] {
  const { point, comments, look } = review;

  /** A cursor that has been scrolled away from marks nothing, and the keys start from the screen. */
  function place() {
    const { first, last } = screen.current;
    const marked = at !== undefined && first <= at && at <= last;
    const index = marked ? at : first;
    const row = rows[index];
    const hunk = marked && row?.kind === "lines" ? row.hunk : undefined;
    return { marked, index, row, hunk };
  }
  function jump(step: 1 | -1, test: (row: Row) => boolean) {
    const { marked, index } = place();
    const found = seek(rows, marked ? index : index - step, step, test);
    if (found) point({ key: found.key, reveal: isFile(found) ? "top" : "nearest" });
  }
  function line(step: 1 | -1) {
    const { marked, index } = place();
    const next = marked
      ? nextLine(rows, index, cursor?.strip, step)
      : nextLine(rows, index, undefined, 1);
    if (next) point({ ...next, reveal: "nearest" });
  }
  const waits = (each: Row) =>
    each.kind === "lines" && each.opensHunk && each.hunk?.decision === "pending";
  // With nothing marked, these only mark a hunk: nothing is decided that the reader did not pick.
  function decideHunk(decision: Decision) {
    const { hunk } = place();
    if (!hunk || review.decide([hunk], decision)) jump(1, waits);
  }
  function decideFile(decision: Decision) {
    const { marked, row } = place();
    if (!marked || !row) jump(1, waits);
    else if (review.decide(hunksOf([row.file], "pending"), decision)) jump(1, isFile);
  }
  function comment() {
    const { row, hunk } = place();
    if (!row) return;
    const strip =
      row.kind === "lines" && cursor?.strip !== undefined ? row.strips[cursor.strip] : [];
    const on = hunk && strip?.findLast(Boolean);
    // The box must be in the page, or what is typed for it would be taken for keys.
    if (!on) point({ key: hunk?.id ?? fileKey(row.file), reveal: "nearest" });
    comments.begin({ path: row.file.path, hunk: hunk?.id, row: on?.row, line: on?.new ?? on?.old });
  }
  function toggleViewed() {
    const { index, row } = place();
    if (!row) return;
    const viewed = !look.isViewed(row.file);
    review.setViewed(row.file, viewed);
    const next = viewed && seek(rows, index, 1, isFile);
    if (next) point({ key: next.key, reveal: "top" });
  }
  function expand() {
    const file = place().row?.file;
    for (const gap of rows)
      if (gap.kind === "gap" && gap.file === file) review.expand(gap, { top: Infinity });
  }

  const key = (keys: string, label: string, run: () => void, repeats = false) => ({
    id: `review:${keys}`,
    keys,
    label,
    run,
    repeats,
  });
  const moving = [
    key("j", t("Next line"), () => line(1), true),
    key("k", t("Previous line"), () => line(-1), true),
    key("n", t("Next hunk"), () => jump(1, opensHunk), true),
    key("p", t("Previous hunk"), () => jump(-1, opensHunk), true),
    key("]", t("Next file"), () => jump(1, isFile), true),
    key("[", t("Previous file"), () => jump(-1, isFile), true),
    key("r", t("Mark the file viewed"), toggleViewed),
    key("e", t("Show the whole file"), expand),
    key("m", t("Switch between split and unified"), () => view.setSplit(!view.split)),
    key("w", t("Hide or show whitespace changes"), () => view.setIgnoreSpace(!view.ignoreSpace)),
    key("f", t("Hide or show the file tree"), () => view.setTree(!view.tree)),
    key("?", t("Show the keys"), () => open("help")),
  ];
  const deciding = [
    key("y", t("Accept the hunk"), () => decideHunk("accepted")),
    key("x", t("Reject the hunk"), () => decideHunk("rejected")),
    key("Y", t("Accept the rest of the file"), () => decideFile("accepted")),
    key("X", t("Reject the rest of the file"), () => decideFile("rejected")),
    key("z", t("Undo the last decision"), undo),
    key("c", t("Comment"), comment),
  ];
  const sending = [key("a", t("Send the review"), () => open("send"))];
  const committing = [key("C", t("Commit the accepted hunks"), () => open("commit"))];
  const finishing = review.canDecide && !review.change.more_files;
  return [
    ...moving,
    ...(review.canDecide ? deciding : []),
    ...(finishing ? sending : []),
    ...(finishing && review.change.can_commit ? committing : []),
  ];
}

const TAKES_KEYS =
  "input:not([type=checkbox]), textarea, select, [contenteditable], [role=dialog], [role=menu]";

export function useKeys(keys: Key[], active: boolean) {
  useCommands(active ? keys : []);
  const press = useEffectEvent((event: KeyboardEvent) => {
    // Many keyboards type a bracket with AltGr or Option, so Alt alone does not rule a key out.
    const chord = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
    if (chord || event.isComposing || event.defaultPrevented) return;
    if (event.target instanceof Element && event.target.closest(TAKES_KEYS)) return;
    // Caps Lock must not turn a hunk's key into the whole file's.
    const typed = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
    const key = keys.find((each) => each.keys === typed);
    if (!key || (event.repeat && !key.repeats)) return;
    event.preventDefault();
    key.run();
  });
  useEffect(() => {
    if (!active) return;
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [active]);
}
