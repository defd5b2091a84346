import { useState } from "react";
import { t } from "@/i18n";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { FieldRow, Form, type FormValues, TextField } from "@/ui/Form";
import { Segmented } from "@/ui/Segmented";
import { type GitHost, type Kind, useAddHost, useUpdateHost } from "./api";
import { KINDS } from "./kinds";

const CHOICES = (Object.keys(KINDS) as Kind[]).map((value) => ({
  value,
  label: KINDS[value].label,
}));

const readNames = (values: FormValues) => ({
  name: values.text("name"),
  label: values.text("label"),
});

export function AddHostDialog({ onClose }: { onClose(): void }) {
  const [kind, setKind] = useState<Kind>("github");
  const [url, setUrl] = useState<string>();
  const [name, setName] = useState<string>();
  const add = useAddHost();
  return (
    <Dialog
      title={t("Add a git host")}
      description={t(
        "Use an account that is the bot's alone. What that account writes never starts a run.",
      )}
      onClose={onClose}
    >
      <Form
        error={add.error}
        onSubmit={(values) =>
          add.mutate(
            { kind, url: values.text("url"), token: values.text("token"), ...readNames(values) },
            { onSuccess: onClose },
          )
        }
        actions={<DialogActions submit={t("Add")} busy={add.isPending} />}
      >
        <Segmented label={t("Kind")} value={kind} choices={CHOICES} onChange={setKind} />
        <TextField
          name="url"
          type="url"
          label={t("Address")}
          hint={t("Where people open it. For a server of your own, give its address.")}
          placeholder="https://git.example.com"
          value={url ?? KINDS[kind].url}
          onChange={(event) => setUrl(event.target.value)}
          required
        />
        <TokenField hint={KINDS[kind].token} required />
        <FieldRow>
          <TextField
            name="name"
            label={t("Name")}
            value={name ?? KINDS[kind].label.replace(/ \/.*/, "")}
            onChange={(event) => setName(event.target.value)}
            maxLength={100}
            required
          />
          <LabelField value="countersign" />
        </FieldRow>
      </Form>
    </Dialog>
  );
}

export function EditHostDialog({ host, onClose }: { host: GitHost; onClose(): void }) {
  const update = useUpdateHost(host.id);
  return (
    <Dialog title={t("Edit {name}", { name: host.name })} description={host.url} onClose={onClose}>
      <Form
        error={update.error}
        onSubmit={(values) =>
          update.mutate(
            { token: values.text("token") || undefined, ...readNames(values) },
            { onSuccess: onClose },
          )
        }
        actions={<DialogActions submit={t("Save")} busy={update.isPending} />}
      >
        <TokenField
          hint={t("Left empty, the stored one stays. Repositories that have it get the new one.")}
        />
        <FieldRow>
          <TextField name="name" label={t("Name")} defaultValue={host.name} required />
          <LabelField value={host.label} />
        </FieldRow>
      </Form>
    </Dialog>
  );
}

function TokenField(props: { hint: string; required?: boolean }) {
  return (
    <TextField
      name="token"
      type="password"
      autoComplete="new-password"
      label={t("Access token")}
      {...props}
    />
  );
}

function LabelField({ value }: { value?: string }) {
  return (
    <TextField
      name="label"
      label={t("Label that starts a run")}
      defaultValue={value}
      maxLength={50}
      required
    />
  );
}
