import type { UseMutationResult } from "@tanstack/react-query";
import type { ComponentType } from "react";
import { t } from "@/i18n";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, SelectField } from "@/ui/Form";

interface RotateDialogProps {
  /** Takes the hours for which the old secret holds. */
  rotate: UseMutationResult<{ secret: string }, Error, number>;
  NewSecret: ComponentType<{ secret: string; onClose(): void }>;
  onClose(): void;
}

/** For a webhook that comes in, and for one that goes out. */
export function RotateDialog({ rotate, NewSecret, onClose }: RotateDialogProps) {
  if (rotate.data) return <NewSecret secret={rotate.data.secret} onClose={onClose} />;
  return (
    <Dialog
      title={t("Replace the secret")}
      description={t("Both work for a while, so that no delivery is refused as you switch.")}
      onClose={onClose}
    >
      <Form
        error={rotate.error}
        onSubmit={({ text }) => rotate.mutate(Number(text("keep_old_hours")))}
        actions={<DialogActions submit={t("Replace the secret")} busy={rotate.isPending} />}
      >
        <SelectField name="keep_old_hours" label={t("The old one stops working")}>
          <option value="24">{t("In a day")}</option>
          <option value="168">{t("In a week")}</option>
          <option value="0">{t("At once, since it has leaked")}</option>
        </SelectField>
      </Form>
    </Dialog>
  );
}
