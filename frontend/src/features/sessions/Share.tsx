import { Lock, Users } from "lucide-react";
import { Switch } from "radix-ui";
import { useId, useState } from "react";
import type { Session } from "@/api/types";
import { useCommands } from "@/features/palette/commands";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { CopyField } from "@/ui/CopyField";
import { Dialog } from "@/ui/Dialog";
import { ErrorNotice } from "@/ui/Notice";
import { useUpdateSession } from "./api";

export function Share({ session }: { session: Session }) {
  const [open, setOpen] = useState(false);
  useCommands([{ id: "share", label: t("Share the session…"), run: () => setOpen(true) }]);
  return (
    <>
      <Button size="sm" icon={session.shared ? Users : Lock} onClick={() => setOpen(true)}>
        {session.shared ? t("Shared") : t("Share")}
      </Button>
      {open && <ShareDialog session={session} onClose={() => setOpen(false)} />}
    </>
  );
}

function ShareDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const id = useId();
  const update = useUpdateSession(session.id);
  return (
    <Dialog
      title={t("Share the session")}
      description={t("Others can follow the conversation, but only you can prompt or steer.")}
      onClose={onClose}
    >
      <div className="flex flex-col gap-4">
        <div className="flex items-start gap-4">
          <div className="flex-1">
            <label htmlFor={id} className="font-medium">
              {t("Members can open it")}
            </label>
            <p className="text-sm text-muted">
              {t(
                "Only those who may read every file that it has read. Owners, admins and auditors always can.",
              )}
            </p>
          </div>
          <Switch.Root
            id={id}
            checked={update.isPending ? update.variables.shared : session.shared}
            onCheckedChange={(shared) => update.mutate({ shared })}
            className="mt-0.5 h-5 w-9 shrink-0 rounded-full bg-faint p-0.5 transition data-[state=checked]:bg-accent"
          >
            <Switch.Thumb className="block size-4 rounded-full bg-white transition data-[state=checked]:translate-x-4" />
          </Switch.Root>
        </div>
        <ErrorNotice error={update.error} />
        {session.shared && (
          <CopyField
            label={t("Link")}
            action={t("Copy the link")}
            value={`${location.origin}/sessions/${session.id}`}
          />
        )}
      </div>
    </Dialog>
  );
}
