import { Check, ClipboardList, Pencil } from "lucide-react";
import { api, byId, unwrap } from "@/api/client";
import type { Session } from "@/api/types";
import { useWrite } from "@/api/useWrite";
import { useGoal } from "@/features/goals/GoalButton";
import { sessionQuery } from "@/features/sessions/api";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Textarea } from "@/ui/Form";
import { Markdown } from "@/ui/Markdown";
import { ErrorNotice } from "@/ui/Notice";
import { CARD } from "@/ui/Page";
import { useDraft } from "@/ui/useDraft";

export function PlanEntry({ plan }: { plan: string }) {
  return (
    <article aria-label={t("Plan")} className={`${CARD} my-2 p-3`}>
      <p className="mb-2 flex items-center gap-2 font-medium">
        <ClipboardList aria-hidden className="size-4 text-accent-ink" />
        {t("Plan")}
      </p>
      <Markdown text={plan} />
    </article>
  );
}

/** Stands above the composer, where a message asks for another plan instead. */
export function PlanApproval({ session, plan }: { session: Session; plan: string }) {
  const [edited, setEdited] = useDraft(`plan:${session.id}:${session.last_run?.id}`);
  const { goal, setGoal } = useGoal(session.id);
  const approve = useWrite(sessionQuery(session.id).queryKey, async () => {
    const body = { plan: edited.trim() || plan, goal };
    await unwrap(api.POST("/api/agent/sessions/{id}/plan", { ...byId(session.id), body }));
    setEdited("");
    setGoal(undefined);
  });
  return (
    <section
      aria-label={t("Approve the plan")}
      className="flex flex-col gap-2 rounded-lg border border-accent/30 bg-accent/5 p-2.5"
    >
      {edited && (
        <Textarea
          autoFocus
          aria-label={t("Plan")}
          value={edited}
          onChange={({ target }) => setEdited(target.value || " ")}
          className="field-sizing-content max-h-[40vh] font-mono text-sm"
        />
      )}
      <ErrorNotice error={approve.error} />
      <div className="flex flex-wrap items-center gap-2">
        <p className="min-w-0 flex-1 basis-40 pl-1 text-muted">
          {t("Approve the plan, or say below what should change.")}
        </p>
        <Button icon={Pencil} onClick={() => setEdited(edited ? "" : plan)}>
          {edited ? t("Undo the edit") : t("Edit")}
        </Button>
        <Button
          variant="primary"
          icon={Check}
          busy={approve.isPending}
          onClick={() => approve.mutate()}
        >
          {t("Approve and build")}
        </Button>
      </div>
    </section>
  );
}
