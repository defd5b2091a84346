import { useQueryClient } from "@tanstack/react-query";
import { useMemo, useRef } from "react";
import { toast } from "sonner";
import type { Decision, Hunk } from "@/api/types";
import { t } from "@/i18n";
import { decisionsNow, useDecide, type Verdict } from "./change";

/** Deciding and undoing. No decision takes a hunk that cannot or must not be accepted yet. */
export function useDecisions(
  changeId: string,
  isUnseen: (hunk: Hunk) => boolean,
  onDecided: (revision: number) => void,
) {
  const { mutate } = useDecide(changeId);
  const queries = useQueryClient();
  // The hunks are as they were before the decision.
  const history = useRef<{ hunks: Hunk[]; decision: Decision }[]>([]);

  return useMemo(() => {
    const send = (verdict: Verdict) => mutate(verdict, { onSuccess: (c) => onDecided(c.revision) });

    /** Whether any of the hunks was decided. */
    function decide(wanted: Hunk[], decision: Decision): boolean {
      let hunks = wanted.filter((hunk) => hunk.decision !== decision);
      const leaveOut = (test: (hunk: Hunk) => boolean, say: (count: number) => string) => {
        const count = hunks.filter(test).length;
        if (count > 0) toast.info(say(count));
        hunks = hunks.filter((hunk) => !test(hunk));
      };
      leaveOut(isUnseen, (count) =>
        t("{count, plural, one {# new hunk stays} other {# new hunks stay}} pending until seen.", {
          count,
        }),
      );
      if (decision === "accepted") {
        leaveOut(
          ({ conflict }) => conflict,
          (count) =>
            t("{count, plural, one {# conflict} other {# conflicts}} must be resolved first.", {
              count,
            }),
        );
      }
      if (hunks.length === 0) return false;
      history.current.push({ hunks, decision });
      send({ hunks: hunks.map(({ id }) => id), decision });
      return true;
    }

    /** Takes back what still stands of this reviewer's last decision, and names a hunk that it covered. */
    function undo(): string | undefined {
      const last = history.current.pop();
      if (!last) return undefined;
      const now = decisionsNow(queries, changeId);
      const standing = last.hunks.filter(({ id }) => now.get(id) === last.decision);
      if (standing.length === 0)
        toast.info(t("That decision no longer stands, so nothing was undone."));
      for (const was of new Set(standing.map(({ decision }) => decision))) {
        const hunks = standing.filter(({ decision }) => decision === was).map(({ id }) => id);
        send({ hunks, decision: was });
      }
      return (standing[0] ?? last.hunks[0])?.id;
    }

    return { decide, undo };
  }, [mutate, queries, changeId, isUnseen, onDecided]);
}
