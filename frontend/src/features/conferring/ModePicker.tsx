import { ClipboardList, Hammer } from "lucide-react";
import type { Session } from "@/api/types";
import { useUpdateSession } from "@/features/sessions/api";
import { t } from "@/i18n";
import { type Choice, Picker } from "@/ui/Menu";
import { toastError } from "@/ui/toastError";

export type Mode = Session["mode"];

export const MODES: Choice<Mode>[] = [
  { value: "build", label: t("Build"), hint: t("Edit files and run commands") },
  { value: "plan", label: t("Plan"), hint: t("Only read, and propose a plan to approve") },
];

export function ModePicker({ value, onChange }: { value: Mode; onChange(mode: Mode): void }) {
  const icon = value === "plan" ? ClipboardList : Hammer;
  return <Picker label={t("Mode")} icon={icon} choices={MODES} value={value} onChange={onChange} />;
}

export function SessionMode({ session }: { session: Session }) {
  const update = useUpdateSession(session.id);
  return (
    <ModePicker
      value={session.mode}
      onChange={(mode) => update.mutate({ mode }, { onError: toastError })}
    />
  );
}
