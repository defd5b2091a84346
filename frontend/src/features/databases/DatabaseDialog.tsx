import { useState } from "react";
import { t } from "@/i18n";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Disclosure } from "@/ui/Disclosure";
import { FieldRow, Form, type FormValues, SelectField, TextareaField, TextField } from "@/ui/Form";
import { Segmented } from "@/ui/Segmented";
import { type Database, type DatabaseInput, KINDS, useSaveDatabase } from "./api";
import { GrantFields, readGrants } from "./GrantFields";

const CHOICES = (["postgresql", "sqlite"] as const).map((value) => ({
  value,
  label: KINDS[value],
}));

function readServer(values: FormValues) {
  return {
    host: values.text("host"),
    port: Number(values.text("port")),
    dbname: values.text("dbname"),
    user: values.text("user"),
    password: values.raw("password"),
    tls: values.text("tls") as DatabaseInput["tls"],
    ca_certificate: values.text("ca_certificate"),
  };
}

export function DatabaseDialog({ database, onClose }: { database?: Database; onClose(): void }) {
  const [kind, setKind] = useState(database?.kind ?? "postgresql");
  const save = useSaveDatabase(database?.id);
  const submit = (values: FormValues) =>
    save.mutate(
      {
        kind,
        name: values.text("name"),
        description: values.text("description"),
        timeout_seconds: Number(values.text("timeout_seconds")),
        ...(kind === "sqlite" ? { path: values.text("path") } : readServer(values)),
        ...readGrants(values),
      },
      { onSuccess: onClose },
    );
  return (
    <Dialog
      wide
      title={database ? t("Edit the database") : t("Add a database")}
      description={t(
        "An agent may query it only if both its repository and its member are chosen.",
      )}
      onClose={onClose}
    >
      <Form
        error={save.error}
        onSubmit={submit}
        actions={<DialogActions submit={t("Save")} busy={save.isPending} />}
      >
        <FieldRow>
          <TextField name="name" label={t("Name")} defaultValue={database?.name} required />
          <TextField
            name="timeout_seconds"
            type="number"
            min={1}
            max={120}
            label={t("Seconds for a statement")}
            defaultValue={database?.timeout_seconds ?? 15}
            required
          />
        </FieldRow>
        <TextField
          name="description"
          label={t("What it holds")}
          hint={t("The agent reads this to choose a database.")}
          defaultValue={database?.description}
          maxLength={300}
        />
        <Segmented label={t("Kind")} value={kind} choices={CHOICES} onChange={setKind} />
        {kind === "sqlite" ? (
          <TextField
            name="path"
            label={t("Path")}
            hint={t(
              "On the server, in a folder that the operator has opened and in no repository.",
            )}
            defaultValue={database?.path}
            required
          />
        ) : (
          <ServerFields database={database?.kind === kind ? database : undefined} />
        )}
        <GrantFields database={database} />
      </Form>
    </Dialog>
  );
}

function ServerFields({ database }: { database?: Database }) {
  return (
    <>
      <FieldRow>
        <TextField name="host" label={t("Host")} defaultValue={database?.host} required />
        <TextField
          name="port"
          type="number"
          min={1}
          max={65_535}
          label={t("Port")}
          defaultValue={database?.port ?? 5432}
          required
        />
        <TextField name="dbname" label={t("Database")} defaultValue={database?.dbname} required />
      </FieldRow>
      <FieldRow>
        <TextField
          name="user"
          label={t("User")}
          hint={t("A role of its own that may only SELECT.")}
          defaultValue={database?.user}
          required
        />
        <TextField
          name="password"
          type="password"
          autoComplete="new-password"
          label={t("Password")}
          hint={database && t("Left empty, the stored one stays.")}
          required={!database}
        />
      </FieldRow>
      <SelectField name="tls" label={t("Encryption")} defaultValue={database?.tls}>
        <option value="verify-full">{t("Encrypt, and check the certificate")}</option>
        <option value="require">{t("Encrypt only")}</option>
        <option value="disable">{t("Do not encrypt")}</option>
      </SelectField>
      <Disclosure summary={t("A private certificate authority")}>
        <TextareaField
          name="ca_certificate"
          label={t("Its certificates, in PEM")}
          defaultValue={database?.ca_certificate}
          rows={4}
          spellCheck={false}
          className="font-mono text-sm"
        />
      </Disclosure>
    </>
  );
}
