import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { reposQuery } from "@/features/repos/api";
import { LANGUAGES, t } from "@/i18n";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { FieldRow, Form, type FormValues, SelectField, TextField } from "@/ui/Form";
import { Segmented } from "@/ui/Segmented";
import { type Chat, type ChatInput, useSaveChat } from "./api";
import { SecretField } from "./SecretField";

const PRESETS = {
  slack: { label: "Slack", platform: "slack", url: "https://slack.com/api", language: "en" },
  feishu: {
    label: t("Feishu"),
    platform: "feishu",
    url: "https://open.feishu.cn",
    language: "zh-CN",
  },
  lark: { label: "Lark", platform: "feishu", url: "https://open.larksuite.com", language: "en" },
} as const;
type Preset = keyof typeof PRESETS;

const CHOICES = (Object.keys(PRESETS) as Preset[]).map((value) => ({
  value,
  label: PRESETS[value].label,
}));

interface ChatDialogProps {
  chat?: Chat;
  onSaved?(id: string): void;
  onClose(): void;
}

export function ChatDialog({ chat, onSaved, onClose }: ChatDialogProps) {
  const [choice, setChoice] = useState<Preset>(chat?.platform ?? "slack");
  const [repo, setRepo] = useState(chat?.default_repo_id ?? "");
  const [moved, setMoved] = useState(false);
  const repos = useQuery(reposQuery).data;
  const save = useSaveChat(chat?.id);
  const preset = PRESETS[choice];
  const submit = (values: FormValues) =>
    save.mutate(
      {
        platform: preset.platform,
        name: values.text("name"),
        api_url: values.text("api_url"),
        app_id: values.text("app_id"),
        api_secret: values.text("api_secret"),
        language: values.text("language") as ChatInput["language"],
        default_repo_id: repo || null,
      },
      {
        onSuccess: ({ id }) => {
          onClose();
          onSaved?.(id);
        },
      },
    );
  const compare = (values: FormValues) =>
    setMoved(values.text("api_url") !== chat?.api_url || values.text("app_id") !== chat?.app_id);
  return (
    <Dialog
      title={chat ? t("Edit the chat app") : t("Add a chat app")}
      description={
        chat
          ? t("Changing the API's URL or the App ID unlinks every account.")
          : t("The next step shows what to enter on the platform, and takes its secrets.")
      }
      onClose={onClose}
    >
      <Form
        error={save.error}
        onSubmit={submit}
        onChange={compare}
        actions={<DialogActions submit={chat ? t("Save") : t("Continue")} busy={save.isPending} />}
      >
        {!chat && (
          <Segmented label={t("Platform")} value={choice} choices={CHOICES} onChange={setChoice} />
        )}
        <div key={choice} className="flex flex-col gap-4">
          <FieldRow>
            <TextField
              name="name"
              label={t("Name")}
              defaultValue={chat?.name ?? preset.label}
              required
            />
            <SelectField
              name="language"
              label={t("The bot's language")}
              defaultValue={chat?.language ?? preset.language}
            >
              {Object.entries(LANGUAGES).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </SelectField>
          </FieldRow>
          <TextField
            name="api_url"
            type="url"
            label={t("The API's URL")}
            hint={t("Change it only for a private deployment.")}
            defaultValue={chat?.api_url ?? preset.url}
            required
          />
          {preset.platform === "feishu" && (
            <TextField
              name="app_id"
              label={t("App ID")}
              hint={t("Create a custom app in the developer console, and copy its ID.")}
              placeholder="cli_…"
              defaultValue={chat?.app_id}
              required
            />
          )}
        </div>
        {chat && moved && <SecretField name="api_secret" platform={chat.platform} />}
        <SelectField
          name="default_repo_id"
          label={t("Default repository")}
          hint={t("For a message that names none. Its sender still needs a grant.")}
          value={repo}
          onChange={(event) => setRepo(event.target.value)}
        >
          <option value="">{t("None")}</option>
          {repos?.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </SelectField>
      </Form>
    </Dialog>
  );
}
