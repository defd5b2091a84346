import { useQuery } from "@tanstack/react-query";
import { KeyRound, Pencil, Plus, Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { useRemoveWebhook, type Webhook, webhooksQuery } from "./api";
import { DeliveryLog } from "./DeliveryLog";
import { AddDialog, EditDialog, Rotation } from "./WebhookDialogs";

export function WebhooksPanel() {
  const [adding, setAdding] = useState(false);
  const empty = (
    <EmptyState icon={WebhookIcon} title={t("No webhooks")}>
      {t("Add one to tell another system when a run ends, an approval waits or a commit lands.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("Outgoing webhooks")}
      description={t(
        "Signed messages with ids, states and links. They hold no prompt and no code.",
      )}
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {t("Add a webhook")}
        </Button>
      }
    >
      <Loaded query={useQuery(webhooksQuery)}>
        {(hooks) => (
          <List empty={empty}>
            {hooks.map((hook) => (
              <HookRow key={hook.id} hook={hook} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <AddDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

const DIALOGS = { log: DeliveryLog, edit: EditDialog, rotate: Rotation };

function HookRow({ hook }: { hook: Webhook }) {
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const Opened = open && DIALOGS[open];
  const name = hook.url;
  return (
    <Row
      icon={WebhookIcon}
      title={name}
      badges={
        <>
          {!hook.enabled && <Badge>{t("Off")}</Badge>}
          {hook.failing_since && <Badge tone="bad">{t("Failing")}</Badge>}
        </>
      }
      detail={hook.events.join(" · ")}
      actions={
        <>
          <Button size="sm" onClick={() => setOpen("log")}>
            {t("Deliveries")}
          </Button>
          <IconButton
            label={t("Edit {name}", { name })}
            icon={Pencil}
            onClick={() => setOpen("edit")}
          />
          <IconButton
            label={t("New secret for {name}", { name })}
            icon={KeyRound}
            onClick={() => setOpen("rotate")}
          />
          <RemoveButton
            name={name}
            consequence={t("Its log goes with it, and so do the messages that still wait.")}
            action={useRemoveWebhook(hook.id)}
          />
        </>
      }
    >
      {Opened && <Opened hook={hook} onClose={() => setOpen(undefined)} />}
    </Row>
  );
}
