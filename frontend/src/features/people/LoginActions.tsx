import { LockKeyhole, Unlink } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import type { Member } from "@/api/types";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/Dialog";
import { SecretDialog } from "@/ui/SecretDialog";
import { toastError } from "@/ui/toastError";
import { useResetPassword, useUnlink } from "./api";

/** What an admin can do for a colleague who cannot get in. */
export function LoginActions({ member }: { member: Member }) {
  const name = member.username;
  const reset = useResetPassword(member.id);
  const unlink = useUnlink(member.id);
  const [unlinking, setUnlinking] = useState(false);
  const startReset = () =>
    reset.mutate(undefined, {
      onSuccess: ({ reset_url }) =>
        reset_url || toast.success(t("A reset link is on its way to {name}.", { name })),
      onError: toastError,
    });
  return (
    <>
      {member.joined && member.has_password && (
        <IconButton
          label={t("Reset the password of {name}", { name })}
          icon={LockKeyhole}
          busy={reset.isPending}
          onClick={startReset}
        />
      )}
      {member.sso_linked && (
        <IconButton
          label={t("Unlink {name}", { name })}
          icon={Unlink}
          onClick={() => setUnlinking(true)}
        />
      )}
      {reset.data?.reset_url && (
        <SecretDialog
          title={t("Send this link to {name}", { name })}
          description={t("It works once, within an hour, and is not shown again.")}
          label={t("Reset link")}
          value={reset.data.reset_url}
          onClose={reset.reset}
        />
      )}
      {unlinking && (
        <ConfirmDialog
          title={t("Unlink {name}", { name })}
          description={t(
            "Their single sign-on ends. They link again with their password, or with a new link from you.",
          )}
          confirm={t("Unlink")}
          action={unlink}
          onClose={() => setUnlinking(false)}
        />
      )}
    </>
  );
}
