import { Pause, Pencil, Play, Zap } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { t } from "@/i18n";
import { Button, IconButton } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextareaField } from "@/ui/Form";
import { RemoveButton } from "@/ui/RemoveButton";
import { toastError } from "@/ui/toastError";
import { EditAutomationDialog } from "./AutomationDialog";
import { type Automation, useRemoveAutomation, useRunNow, useUpdateAutomation } from "./api";

export function Controls({ automation }: { automation: Automation }) {
  const { id, name, paused, can_edit, can_pause } = automation;
  const [dialog, setDialog] = useState<"edit" | "sample">();
  const [run, update, remove] = [useRunNow(id), useUpdateAutomation(id), useRemoveAutomation(id)];
  const navigate = useNavigate();
  const needsPayload = /\{\{\s*payload\b/.test(automation.prompt);
  const close = () => setDialog(undefined);
  return (
    <div className="flex flex-wrap items-center gap-2">
      {can_edit && (
        <Button
          icon={Zap}
          busy={run.isPending}
          onClick={() =>
            needsPayload ? setDialog("sample") : run.mutate("", { onError: toastError })
          }
        >
          {t("Run now")}
        </Button>
      )}
      {(paused ? can_edit : can_pause) && (
        <Button
          icon={paused ? Play : Pause}
          busy={update.isPending}
          onClick={() => update.mutate({ paused: !paused }, { onError: toastError })}
        >
          {paused ? t("Resume") : t("Pause")}
        </Button>
      )}
      {can_edit && (
        <IconButton
          label={t("Edit {name}", { name })}
          icon={Pencil}
          onClick={() => setDialog("edit")}
        />
      )}
      {can_pause && (
        <RemoveButton
          verb={t("Delete")}
          name={name}
          consequence={t(
            "Its history and any waiting deliveries go with it. Its sessions and their changes stay.",
          )}
          action={{
            ...remove,
            mutate: () => remove.mutate(undefined, { onSuccess: () => navigate("/automations") }),
          }}
        />
      )}
      {dialog === "edit" && <EditAutomationDialog automation={automation} onClose={close} />}
      {dialog === "sample" && <SampleDialog id={id} onClose={close} />}
    </div>
  );
}

function SampleDialog({ id, onClose }: { id: string; onClose(): void }) {
  const run = useRunNow(id);
  return (
    <Dialog
      title={t("Run now")}
      description={t("The payload fills the prompt, as a delivery's would.")}
      onClose={onClose}
    >
      <Form
        error={run.error}
        onSubmit={({ text }) => run.mutate(text("payload"), { onSuccess: onClose })}
        actions={<DialogActions submit={t("Run now")} busy={run.isPending} />}
      >
        <TextareaField
          required
          name="payload"
          label={t("Payload")}
          placeholder='{"title": "…"}'
          rows={8}
          spellCheck={false}
          className="font-mono text-sm"
        />
      </Form>
    </Dialog>
  );
}
