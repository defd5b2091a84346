import type { SessionEvent } from "@/api/types";

export type Stored = Extract<SessionEvent, { seq: number }>;

/** The events that lead to the last one. Rewinds make the log a tree, and leave the others out. */
export function courseOf(events: Stored[]): Stored[] {
  let end = Number.POSITIVE_INFINITY;
  const kept = events.toReversed().filter((event) => {
    if (event.seq > end) return false;
    if (event.type === "rewound") end = event.data.from_seq;
    return true;
  });
  return kept.reverse();
}

/** The `seq` of the first event of `own` that is not on both courses. They are the same up to `partedAt`. */
export function firstApart(own: Stored[], other: Stored[], partedAt: number): number {
  const theirs = courseOf(other);
  const first = courseOf(own).find(
    ({ seq }, place) => seq > partedAt || seq !== theirs[place]?.seq,
  );
  return first?.seq ?? Number.POSITIVE_INFINITY;
}
