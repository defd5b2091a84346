import { t } from "@/i18n";
import { Button } from "./Button";
import { CopyField } from "./CopyField";
import { Dialog } from "./Dialog";

interface SecretDialogProps {
  title: string;
  description: string;
  label: string;
  value: string;
  onClose(): void;
}

/** Shows a value that the server will never show again. */
export function SecretDialog({ label, value, ...dialog }: SecretDialogProps) {
  return (
    <Dialog {...dialog}>
      <CopyField label={label} value={value} />
      <div className="mt-4 flex justify-end">
        <Button variant="primary" onClick={dialog.onClose}>
          {t("Done")}
        </Button>
      </div>
    </Dialog>
  );
}
