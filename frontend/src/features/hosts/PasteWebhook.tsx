import { t, translateProblem } from "@/i18n";
import { Button } from "@/ui/Button";
import { CopyButton } from "@/ui/CopyButton";
import { Dialog } from "@/ui/Dialog";
import { TextField } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import type { Tie } from "./api";
import { KINDS } from "./kinds";

/** For a webhook that the host would not take from us. Its secret is never shown again. */
export function PasteWebhook({ tie, onClose }: { tie: Tie; onClose(): void }) {
  const { url, secret, events, problem } = tie.webhook;
  return (
    <Dialog
      title={t("Add the webhook by hand")}
      description={t("Paste these into the webhook settings of {path}. The secret is shown once.", {
        path: tie.path,
      })}
      onClose={onClose}
    >
      <div className="flex flex-col gap-4">
        {problem && <Notice tone="warn">{translateProblem(problem)}</Notice>}
        <Copyable name="url" label={t("URL")} value={url} />
        <Copyable name="secret" label={t("Secret")} value={secret ?? ""} />
        <p className="text-muted">
          {KINDS[tie.kind].webhook}{" "}
          {t("Send these events: {events}.", { events: events.join(", ") })}
        </p>
        <Button variant="primary" className="self-end" onClick={onClose}>
          {t("Done")}
        </Button>
      </div>
    </Dialog>
  );
}

function Copyable(props: { name: string; label: string; value: string }) {
  return (
    <div className="flex items-end gap-2">
      <TextField readOnly className="font-mono text-sm" {...props} />
      <CopyButton label={t("Copy: {label}", { label: props.label })} text={props.value} />
    </div>
  );
}
