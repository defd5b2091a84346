import { t } from "@/i18n";
import { Button, buttonClass } from "@/ui/Button";
import { CodeBlock } from "@/ui/CodeBlock";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextField } from "@/ui/Form";
import {
  useBeginSecondFactor,
  useConfirmSecondFactor,
  useRemoveSecondFactor,
  useRenewRecoveryCodes,
} from "./api";
import { ProofDialog } from "./ProofDialog";

interface Closable {
  onClose(): void;
}

export function SetUpDialog({ onClose }: Closable) {
  const begin = useBeginSecondFactor();
  const confirm = useConfirmSecondFactor();
  if (confirm.data) return <RecoveryCodes codes={confirm.data.recovery_codes} onClose={onClose} />;
  if (!begin.data) {
    return (
      <ProofDialog
        title={t("Set up a second factor")}
        description={t("You need an authenticator app, on your phone or in a password manager.")}
        submit={t("Continue")}
        action={begin}
        onSubmit={({ password }) => begin.mutate(password)}
        onClose={onClose}
      />
    );
  }
  return (
    <Dialog
      title={t("Scan this with your app")}
      description={t("Turning it on logs your account out everywhere else.")}
      onClose={onClose}
    >
      <Form
        error={confirm.error}
        onSubmit={(values) =>
          confirm.mutate({ password: begin.variables, code: values.text("code") })
        }
        actions={<DialogActions submit={t("Turn on")} busy={confirm.isPending} />}
      >
        <img src={begin.data.qr_code} alt={t("QR code")} className="mx-auto size-48 rounded-md" />
        {/* A phone cannot scan its own screen. */}
        <a href={begin.data.uri} className="link self-center sm:hidden">
          {t("Open it in an app on this device")}
        </a>
        <CodeBlock label={t("Or type this key")}>{begin.data.secret}</CodeBlock>
        <TextField
          name="code"
          label={t("The code that your app shows")}
          inputMode="numeric"
          autoComplete="one-time-code"
          autoFocus
          required
        />
      </Form>
    </Dialog>
  );
}

export function RenewDialog({ onClose }: Closable) {
  const renew = useRenewRecoveryCodes();
  if (renew.data) return <RecoveryCodes codes={renew.data.recovery_codes} onClose={onClose} />;
  return (
    <ProofDialog
      title={t("Make new recovery codes")}
      description={t("The old ones stop working.")}
      submit={t("Make codes")}
      withCode
      action={renew}
      onSubmit={(proof) => renew.mutate(proof)}
      onClose={onClose}
    />
  );
}

export function TurnOffDialog({ onClose }: Closable) {
  const remove = useRemoveSecondFactor();
  return (
    <ProofDialog
      title={t("Turn off the second factor?")}
      description={t("Your password alone will then open your account.")}
      submit={t("Turn off")}
      withCode
      danger
      action={remove}
      onSubmit={(proof) => remove.mutate(proof, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}

function RecoveryCodes({ codes, onClose }: Closable & { codes: string[] }) {
  const text = codes.join("\n");
  return (
    <Dialog
      title={t("Keep these recovery codes")}
      description={t("Each logs you in once without your app. They are not shown again.")}
      onClose={onClose}
    >
      <CodeBlock label={t("Recovery codes")}>{text}</CodeBlock>
      <div className="mt-4 flex justify-end gap-2">
        <a
          href={`data:text/plain,${encodeURIComponent(text)}`}
          download="countersign-recovery-codes.txt"
          className={buttonClass()}
        >
          {t("Save as a file")}
        </a>
        <Button variant="primary" onClick={onClose}>
          {t("Done")}
        </Button>
      </div>
    </Dialog>
  );
}
