import { parseProblem } from "./problem";
import type { Schemas } from "./types";

interface Trial<Found> {
  problem: Schemas["Failure"] | null;
  found: Found | null;
}

/** What a test found. If it found a fault, that is thrown as a `Problem`. */
export function foundIn<Found>({ problem, found }: Trial<Found>): Found {
  if (found === null) throw parseProblem(200, problem);
  return found;
}
