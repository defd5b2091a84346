import { createContext, type Dispatch, type SetStateAction, use } from "react";
import type { Change, ChangedFile, Decision, Hunk, Schemas } from "@/api/types";
import type { Comments } from "./comments/useComments";
import type { Cursor } from "./diff/cursor";
import type { GapRow, Opening } from "./diff/rows";
import type { Finding } from "./secrets/api";
import type { Look } from "./useLook";

/**
 * What the rows of a diff need. They come and go as it scrolls, so they hold nothing themselves.
 * A new value draws every row again, so a key press must not make one.
 */
export interface Review {
  change: Change;
  canDecide: boolean;
  /** It shows what changed since the last look, and not the hunks themselves. */
  comparing: boolean;
  look: Look;
  comments: Comments;
  reasons: Map<string, Schemas["Reason"]> | undefined;
  findings: Finding[];
  /** Absent for someone who may not. */
  waive?(finding: Finding): void;
  point: Dispatch<SetStateAction<Cursor | undefined>>;
  decide(hunks: Hunk[], decision: Decision): boolean;
  isUnseen(hunk: Hunk): boolean;
  see(hunks: Hunk[]): void;
  setFolded(file: ChangedFile, folded: boolean): void;
  setViewed(file: ChangedFile, viewed: boolean): void;
  expand(gap: GapRow, by: Partial<Opening>): void;
}

export const ReviewContext = createContext<Review | null>(null);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error("This belongs inside a ChangeView.");
  return review;
}
