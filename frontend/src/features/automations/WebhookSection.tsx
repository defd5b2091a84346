import { KeyRound } from "lucide-react";
import { useState } from "react";
import { RotateDialog } from "@/features/webhooks/RotateDialog";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { CodeBlock } from "@/ui/CodeBlock";
import { CopyButton } from "@/ui/CopyButton";
import { Disclosure } from "@/ui/Disclosure";
import { Input } from "@/ui/Form";
import { dateAndMinute } from "@/ui/format";
import { Section } from "@/ui/Page";
import { SecretDialog } from "@/ui/SecretDialog";
import { type Automation, useRotateSecret } from "./api";

const recipe = (url: string) => `URL=${url}
BODY='{"title": "Checkout fails"}'
ID=$(openssl rand -hex 16) NOW=$(date +%s)
KEY=$(printf %s "\${SECRET#whsec_}" | base64 -d | od -An -vtx1 | tr -d ' \\n')
MAC=$(printf %s "$ID.$NOW.$BODY" | openssl dgst -sha256 -mac HMAC -macopt "hexkey:$KEY" -binary | base64)
curl --fail-with-body "$URL" -H "Content-Type: application/json" --data-binary "$BODY" \\
  -H "webhook-id: $ID" -H "webhook-timestamp: $NOW" -H "webhook-signature: v1,$MAC"`;

export function WebhookSection({ automation, url }: { automation: Automation; url: string }) {
  const [rotating, setRotating] = useState(false);
  const until = automation.old_secret_until && new Date(automation.old_secret_until);
  return (
    <Section
      title={t("Webhook")}
      description={t("Deliveries are signed as in Standard Webhooks. A repeat runs once.")}
      action={
        automation.can_edit && (
          <Button icon={KeyRound} onClick={() => setRotating(true)}>
            {t("Replace the secret")}
          </Button>
        )
      }
    >
      <div className="flex items-center gap-2">
        <Input readOnly aria-label={t("URL")} value={url} className="font-mono text-sm" />
        <CopyButton label={t("Copy the URL")} text={url} />
      </div>
      {until && until > new Date() && (
        <p className="text-sm text-muted">
          {t("The old secret works until {time}.", { time: dateAndMinute(until) })}
        </p>
      )}
      <Disclosure summary={t("Send one from a shell")}>
        <CodeBlock keepLines label={t("With the secret in $SECRET")}>
          {recipe(url)}
        </CodeBlock>
      </Disclosure>
      {rotating && <Rotation id={automation.id} onClose={() => setRotating(false)} />}
    </Section>
  );
}

export function NewSecretDialog({ secret, onClose }: { secret: string; onClose(): void }) {
  return (
    <SecretDialog
      title={t("Copy the webhook's secret now")}
      description={t("Whoever has it can start this automation. It is not shown again.")}
      label={t("Secret")}
      value={secret}
      onClose={onClose}
    />
  );
}

function Rotation({ id, onClose }: { id: string; onClose(): void }) {
  return (
    <RotateDialog rotate={useRotateSecret(id)} NewSecret={NewSecretDialog} onClose={onClose} />
  );
}
