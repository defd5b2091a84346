import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import { ReportFields } from "@/features/chat/ReportFields";
import { ActsAs } from "@/features/people/ActsAs";
import { holds, reposQuery } from "@/features/repos/api";
import { t } from "@/i18n";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { FieldRow, Form, type FormValues, SelectField, TextareaField, TextField } from "@/ui/Form";
import { Segmented } from "@/ui/Segmented";
import { type Automation, type Kind, useCreateAutomation, useUpdateAutomation } from "./api";
import { RunFields, readRun } from "./RunFields";
import { readTrigger, TriggerFields } from "./TriggerFields";
import { NewSecretDialog } from "./WebhookSection";
import { KINDS } from "./words";

const CHOICES = (["schedule", "push", "webhook"] as const).map((value) => ({
  value,
  label: KINDS[value].label,
}));

const PROMPT_HINTS = {
  schedule: t("Nobody is there to answer questions, so say all that it needs."),
  push: t("The watched files that changed, and their diff, are added to it."),
  webhook: t(
    "{whole} stands for the delivery and {field} for a field of its JSON. The agent is told not to trust them.",
    { whole: "{{payload}}", field: "{{payload.issue.title}}" },
  ),
};

function readSettings(kind: Kind, values: FormValues) {
  return {
    name: values.text("name"),
    branch: values.text("branch") || null,
    prompt: values.text("prompt"),
    chat_id: values.text("chat_id") || null,
    channel: values.text("channel") || null,
    ...readTrigger(kind, values),
    ...readRun(values),
  };
}

export function NewAutomationDialog({ onClose }: { onClose(): void }) {
  const [kind, setKind] = useState<Kind>("schedule");
  const [chosen, setChosen] = useState<string>();
  const repos = useQuery(reposQuery).data?.filter((repo) => holds(repo, "propose"));
  const repoId = chosen ?? repos?.[0]?.id;
  const create = useCreateAutomation();
  const navigate = useNavigate();
  const open = (id: string) => navigate(`/automations/${id}`);
  const submit = (values: FormValues) =>
    create.mutate(
      {
        kind,
        repo_id: values.text("repo_id"),
        member_id: values.text("member_id") || null,
        ...readSettings(kind, values),
      },
      { onSuccess: ({ id, secret }) => secret || open(id) },
    );
  const made = create.data;
  if (made?.secret) return <NewSecretDialog secret={made.secret} onClose={() => open(made.id)} />;
  return (
    <Dialog
      wide
      title={t("Add an automation")}
      description={t("It runs with its member's rights and budget, and only stages changes.")}
      onClose={onClose}
    >
      <Form
        error={create.error}
        onSubmit={submit}
        actions={<DialogActions submit={t("Save")} busy={create.isPending} />}
      >
        <FieldRow>
          <TextField required name="name" label={t("Name")} maxLength={100} />
          <ActsAs />
        </FieldRow>
        <FieldRow>
          <SelectField
            required
            name="repo_id"
            label={t("Repository")}
            hint={repos?.length === 0 && t("You may run agents on no repository yet.")}
            value={repoId ?? ""}
            onChange={({ target }) => setChosen(target.value)}
          >
            {repos?.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </SelectField>
          <BranchField />
        </FieldRow>
        <div className="flex flex-col gap-1.5">
          <span aria-hidden className="text-sm font-medium">
            {t("Starts on")}
          </span>
          <Segmented label={t("Starts on")} value={kind} choices={CHOICES} onChange={setKind} />
        </div>
        <Settings kind={kind} repoId={repoId} />
      </Form>
    </Dialog>
  );
}

export function EditAutomationDialog(props: { automation: Automation; onClose(): void }) {
  const { automation, onClose } = props;
  const { id, name, kind, repo_id, repo_name, member_name } = automation;
  const update = useUpdateAutomation(id);
  return (
    <Dialog
      wide
      title={t("Edit {name}", { name })}
      description={t("It acts as {member} on {repo}.", { member: member_name, repo: repo_name })}
      onClose={onClose}
    >
      <Form
        error={update.error}
        onSubmit={(values) => update.mutate(readSettings(kind, values), { onSuccess: onClose })}
        actions={<DialogActions submit={t("Save")} busy={update.isPending} />}
      >
        <FieldRow>
          <TextField required name="name" label={t("Name")} maxLength={100} defaultValue={name} />
          <BranchField branch={automation.branch} />
        </FieldRow>
        <Settings kind={kind} repoId={repo_id} automation={automation} />
      </Form>
    </Dialog>
  );
}

function BranchField({ branch }: { branch?: string | null }) {
  return (
    <TextField
      name="branch"
      label={t("Branch")}
      placeholder={t("The default")}
      defaultValue={branch ?? ""}
    />
  );
}

function Settings(props: { kind: Kind; repoId?: string; automation?: Automation }) {
  const { kind, repoId, automation } = props;
  return (
    <>
      <TriggerFields kind={kind} automation={automation} />
      <TextareaField
        required
        name="prompt"
        rows={5}
        maxLength={20_000}
        label={t("Prompt")}
        hint={PROMPT_HINTS[kind]}
        defaultValue={automation?.prompt}
      />
      <RunFields kind={kind} repoId={repoId} automation={automation} />
      <ReportFields chatId={automation?.chat_id} channel={automation?.channel ?? ""} />
    </>
  );
}
