import { Plus, Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";
import { useCan } from "@/features/auth/me";
import { NewSecret } from "@/features/webhooks/WebhookDialogs";
import { rich, t, translateProblem } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextField } from "@/ui/Form";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { TimeAgo } from "@/ui/TimeAgo";
import { type Status, useRemoveWebhook, useSetWebhook } from "./api";

export function Webhook({ hook }: { hook: Status["webhook"] }) {
  const administers = useCan("administer");
  const [adding, setAdding] = useState(false);
  const none = t("No webhook is set. An admin can point one at a system that you control.");
  return (
    <Section
      title={t("Webhook")}
      description={t("It gets each new checkpoint, with the proof that it extends the last.")}
      action={
        administers &&
        !hook && (
          <Button icon={Plus} onClick={() => setAdding(true)}>
            {t("Add a webhook")}
          </Button>
        )
      }
    >
      <List empty={<p className="px-4 py-3 text-muted">{none}</p>}>
        {hook ? [<HookRow key="hook" hook={hook} removable={administers} />] : []}
      </List>
      {adding && <HookDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function HookRow(props: { hook: NonNullable<Status["webhook"]>; removable: boolean }) {
  const { url, failing_since, problem, delivered_at, delivered_size: size } = props.hook;
  const remove = useRemoveWebhook();
  return (
    <Row
      icon={WebhookIcon}
      title={url}
      badges={failing_since && <Badge tone="bad">{t("Failing")}</Badge>}
      detail={
        delivered_at
          ? rich("It took the checkpoint of {size, number} records {time}.", {
              size,
              time: <TimeAgo time={delivered_at} />,
            })
          : t("It has taken no checkpoint yet.")
      }
      actions={
        props.removable && (
          <RemoveButton
            name={url}
            consequence={t("It gets no more checkpoints. Those that it has stay valid.")}
            action={remove}
          />
        )
      }
    >
      {problem && (
        <p className="text-sm text-bad wrap-anywhere sm:pl-7">{translateProblem(problem)}</p>
      )}
    </Row>
  );
}

function HookDialog({ onClose }: { onClose(): void }) {
  const set = useSetWebhook();
  if (set.data) return <NewSecret secret={set.data.secret} onClose={onClose} />;
  return (
    <Dialog
      title={t("Add a webhook")}
      description={t("Checkpoints hold a size and a hash, and nothing of what was recorded.")}
      onClose={onClose}
    >
      <Form
        error={set.error}
        onSubmit={(values) => set.mutate(values.text("url"))}
        actions={<DialogActions submit={t("Add")} busy={set.isPending} />}
      >
        <TextField required type="url" name="url" label={t("URL")} placeholder="https://" />
      </Form>
    </Dialog>
  );
}
