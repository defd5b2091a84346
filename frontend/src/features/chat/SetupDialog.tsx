import type { ReactNode } from "react";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { CodeBlock } from "@/ui/CodeBlock";
import { CopyButton } from "@/ui/CopyButton";
import { Dialog } from "@/ui/Dialog";
import { FieldRow, Form, type FormValues } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { type Chat, useSaveChat } from "./api";
import { SecretField } from "./SecretField";

interface SetupDialogProps {
  chat: Chat;
  onClose(): void;
}

export function SetupDialog({ chat, onClose }: SetupDialogProps) {
  const manifest = JSON.stringify(chat.manifest, null, 2);
  const url = <Copyable label={t("Request URL")} text={chat.webhook_url} />;
  const secrets = <SecretsForm chat={chat} />;
  return (
    <Dialog
      wide
      title={t("Set up {name}", { name: chat.name })}
      description={t("The platform must be able to reach this server.")}
      onClose={onClose}
    >
      {!chat.webhook_url.startsWith("https://") && (
        <Notice tone="warn" className="mb-5">
          {t(
            "This server's address is not HTTPS, so the platform may not call it. The operator sets COUNTERSIGN_PUBLIC_URL.",
          )}
        </Notice>
      )}
      <ol className="flex list-decimal flex-col gap-5 pl-5 marker:text-faint">
        {chat.platform === "slack" ? (
          <>
            <Step does={t("At api.slack.com/apps, create an app from this manifest.")}>
              <Copyable label={t("App manifest")} text={manifest} />
            </Step>
            <Step does={t("Install it to the workspace, and copy its secrets here.")}>
              {secrets}
            </Step>
            <Step does={t("Under Event Subscriptions, press Retry beside the request URL.")}>
              {url}
            </Step>
            <Step does={t("Invite the bot to a channel, and mention it.")} />
          </>
        ) : (
          <>
            <Step does={t("Add the Bot feature. Under Permissions & Scopes, import these.")}>
              <Copyable label={t("Scopes to import")} text={manifest} />
            </Step>
            <Step does={t("Copy the app's secrets here.")}>{secrets}</Step>
            <Step
              does={t(
                "Under Events & Callbacks, give this URL for both. Add the event im.message.receive_v1 and the callback card.action.trigger.",
              )}
            >
              {url}
            </Step>
            <Step does={t("Publish a version, add the bot to a group, and mention it.")} />
          </>
        )}
      </ol>
      <div className="mt-5 flex justify-end">
        <Button onClick={onClose}>{t("Done")}</Button>
      </div>
    </Dialog>
  );
}

function Step({ does, children }: { does: string; children?: ReactNode }) {
  return (
    <li>
      <p className="wrap-anywhere">{does}</p>
      {children && <div className="mt-2">{children}</div>}
    </li>
  );
}

function Copyable({ label, text }: { label: string; text: string }) {
  return (
    <div className="grid grid-cols-[minmax(0,1fr)_auto] items-start gap-1.5 [&_pre]:max-h-44">
      <CodeBlock label={label}>{text}</CodeBlock>
      <span className="mt-6">
        <CopyButton label={t("Copy: {label}", { label })} text={text} />
      </span>
    </div>
  );
}

function SecretsForm({ chat }: { chat: Chat }) {
  const { id, platform, ready } = chat;
  const save = useSaveChat(id);
  const submit = (values: FormValues) =>
    save.mutate({
      ...chat,
      api_secret: values.text("api_secret"),
      signing_secret: values.text("signing_secret"),
    });
  return (
    <Form
      error={save.error}
      onSubmit={submit}
      actions={
        <Button type="submit" variant="primary" busy={save.isPending}>
          {t("Save the secrets")}
        </Button>
      }
    >
      <FieldRow>
        <SecretField name="api_secret" platform={platform} stored={ready} />
        <SecretField name="signing_secret" platform={platform} stored={ready} />
      </FieldRow>
      {save.isSuccess && <Notice tone="good">{t("Saved. Go on with the next step.")}</Notice>}
    </Form>
  );
}
