import { t } from "@/i18n";
import { Checkbox, CheckboxGroup } from "@/ui/Checkbox";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, type FormValues, TextField } from "@/ui/Form";
import { SecretDialog } from "@/ui/SecretDialog";
import {
  EVENTS,
  useAddWebhook,
  useEditWebhook,
  useRotateSecret,
  type Webhook,
  type WebhookEvent,
} from "./api";
import { RotateDialog } from "./RotateDialog";

interface HookProps {
  hook: Webhook;
  onClose(): void;
}

function read(values: FormValues) {
  return { url: values.text("url"), events: values.list("events") as WebhookEvent[] };
}

function HookFields({ hook }: { hook?: Webhook }) {
  return (
    <>
      <TextField
        required
        type="url"
        name="url"
        label={t("URL")}
        placeholder="https://"
        defaultValue={hook?.url}
      />
      <CheckboxGroup label={t("Send a message when")}>
        {Object.entries(EVENTS).map(([event, label]) => (
          <Checkbox
            key={event}
            name="events"
            value={event}
            aside={event}
            defaultChecked={hook?.events.includes(event as WebhookEvent) ?? true}
          >
            {label}
          </Checkbox>
        ))}
      </CheckboxGroup>
    </>
  );
}

export function NewSecret({ secret, onClose }: { secret: string; onClose(): void }) {
  return (
    <SecretDialog
      title={t("Copy the webhook's secret now")}
      description={t("It signs each call, as Standard Webhooks has it, and is not shown again.")}
      label={t("Signing secret")}
      value={secret}
      onClose={onClose}
    />
  );
}

const RETRIES = t("A message that is not answered with 2xx is tried again for three days.");

export function AddDialog({ onClose }: { onClose(): void }) {
  const add = useAddWebhook();
  if (add.data) return <NewSecret secret={add.data.secret} onClose={onClose} />;
  return (
    <Dialog title={t("Add a webhook")} description={RETRIES} onClose={onClose}>
      <Form
        error={add.error}
        onSubmit={(values) => add.mutate({ ...read(values), enabled: true })}
        actions={<DialogActions submit={t("Add")} busy={add.isPending} />}
      >
        <HookFields />
      </Form>
    </Dialog>
  );
}

export function EditDialog({ hook, onClose }: HookProps) {
  const edit = useEditWebhook(hook.id);
  const submit = (values: FormValues) =>
    edit.mutate(
      { ...read(values), enabled: Boolean(values.text("enabled")) },
      { onSuccess: onClose },
    );
  return (
    <Dialog title={t("Edit the webhook")} description={RETRIES} onClose={onClose}>
      <Form
        error={edit.error}
        onSubmit={submit}
        actions={<DialogActions submit={t("Save")} busy={edit.isPending} />}
      >
        <HookFields hook={hook} />
        <Checkbox name="enabled" defaultChecked={hook.enabled}>
          {t("Send messages to it")}
        </Checkbox>
      </Form>
    </Dialog>
  );
}

export function Rotation({ hook, onClose }: HookProps) {
  return <RotateDialog rotate={useRotateSecret(hook.id)} NewSecret={NewSecret} onClose={onClose} />;
}
