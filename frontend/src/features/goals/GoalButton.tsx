import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Target } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api/types";
import { repoQuery } from "@/features/repos/api";
import { formatCommand } from "@/features/repos/commands";
import { goalDraftKey } from "@/features/sessions/api";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Checkbox, CheckboxGroup } from "@/ui/Checkbox";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextareaField, TextField } from "@/ui/Form";
import { useDraft } from "@/ui/useDraft";

export type Goal = Schemas["GoalRequest"];

/** The goal of the next run that is started from a box. It survives a reload, as the prompt does. */
export function useGoal(box: string) {
  const [kept, keep] = useDraft(goalDraftKey(box));
  return {
    goal: kept ? (JSON.parse(kept) as Goal) : undefined,
    setGoal: (goal: Goal | undefined) => keep(goal ? JSON.stringify(goal) : ""),
  };
}

export function GoalButton({ box, repoId }: { box: string; repoId: string }) {
  const { goal } = useGoal(box);
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        title={goal?.text}
        onClick={() => setOpen(true)}
        className={clsx(
          "flex h-7 max-w-48 items-center gap-1.5 rounded-md px-2 text-sm hover:bg-hover",
          goal ? "text-accent-ink" : "text-muted hover:text-ink",
        )}
      >
        <Target aria-hidden className="size-3.5 shrink-0" />
        <span className="truncate">
          {goal ? t("Goal: {text}", { text: goal.text }) : t("Goal")}
        </span>
      </button>
      {open && <GoalDialog box={box} repoId={repoId} onClose={() => setOpen(false)} />}
    </>
  );
}

function GoalDialog({ box, repoId, onClose }: { box: string; repoId: string; onClose(): void }) {
  const { goal, setGoal } = useGoal(box);
  const commands = Object.entries(useQuery(repoQuery(repoId)).data?.commands ?? {});
  const save = (next: Goal | undefined) => {
    setGoal(next);
    onClose();
  };
  return (
    <Dialog
      title={t("A goal for the next run")}
      description={t(
        "When the agent says that it is done, the checks run and a second agent reviews the diff. What they find goes back.",
      )}
      onClose={onClose}
    >
      <Form
        error={null}
        onSubmit={({ text, list }) =>
          save({ text: text("text"), checks: list("checks"), rounds: Number(text("rounds")) })
        }
        actions={
          <>
            {goal && (
              <Button className="mr-auto" onClick={() => save(undefined)}>
                {t("Remove the goal")}
              </Button>
            )}
            <DialogActions submit={t("Set the goal")} busy={false} />
          </>
        }
      >
        <TextareaField
          required
          name="text"
          rows={3}
          maxLength={10_000}
          label={t("What must be true at the end")}
          defaultValue={goal?.text}
        />
        {commands.length > 0 && (
          <CheckboxGroup label={t("Checks that must pass")}>
            {commands.map(([name, command]) => (
              <Checkbox
                key={name}
                name="checks"
                value={name}
                defaultChecked={goal ? goal.checks?.includes(name) : name === "test"}
                aside={formatCommand(command)}
              >
                {name}
              </Checkbox>
            ))}
          </CheckboxGroup>
        )}
        <TextField
          required
          name="rounds"
          type="number"
          min={1}
          max={10}
          label={t("Rounds, at most")}
          defaultValue={goal?.rounds ?? 3}
        />
      </Form>
    </Dialog>
  );
}
