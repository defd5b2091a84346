import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plus, SquareTerminal, Webhook } from "lucide-react";
import { useState } from "react";
import { formatCommand } from "@/features/repos/commands";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { type Hook, hooksQuery, type Policy, testHook, useRemoveHook } from "./api";
import { useRepoName } from "./CallFields";
import { HookDialog, MOMENTS } from "./HookDialog";
import { describeCalls } from "./words";

const OPINIONS = {
  allow: { tone: "good", title: t("It allowed the sample call") },
  deny: { tone: "info", title: t("It vetoed the sample call") },
  failed: { tone: "bad", title: t("It failed, which denies every call that it covers") },
} as const;

export function Hooks({ policy }: { policy: Policy }) {
  const [editing, setEditing] = useState<{ hook?: Hook }>();
  const empty = (
    <EmptyState icon={Webhook} title={t("No hooks")}>
      {t("Add one to let your own service or script veto a call.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("Hooks")}
      description={t("Your own checks before or after a call. One that fails denies the call.")}
      action={
        <Button icon={Plus} onClick={() => setEditing({})}>
          {t("Add a hook")}
        </Button>
      }
    >
      <Loaded query={useQuery(hooksQuery)}>
        {(hooks) => (
          <List empty={empty}>
            {hooks.map((hook) => (
              <HookRow key={hook.id} hook={hook} onEdit={() => setEditing({ hook })} />
            ))}
          </List>
        )}
      </Loaded>
      {editing && (
        <HookDialog policy={policy} hook={editing.hook} onClose={() => setEditing(undefined)} />
      )}
    </Section>
  );
}

function HookRow({ hook, onEdit }: { hook: Hook; onEdit(): void }) {
  const remove = useRemoveHook(hook.id);
  const test = useMutation({ mutationFn: () => testHook(hook.id) });
  const edit = () => {
    test.reset();
    onEdit();
  };
  const target = hook.url ?? formatCommand(hook.command ?? []);
  return (
    <Row
      icon={hook.url ? Webhook : SquareTerminal}
      title={hook.name}
      badges={<Badge>{MOMENTS[hook.when]}</Badge>}
      detail={[describeCalls(hook), useRepoName()(hook.repo_id), target.slice(0, 200)].join(" · ")}
      actions={
        <>
          <Button size="sm" busy={test.isPending} onClick={() => test.mutate()}>
            {t("Test")}
          </Button>
          <IconButton label={t("Edit {name}", { name: hook.name })} icon={Pencil} onClick={edit} />
          <RemoveButton
            name={hook.name}
            consequence={t("It stops binding agents at once, also those that are running.")}
            action={remove}
          />
        </>
      }
    >
      <ErrorNotice error={test.error} />
      {test.data && <Notice {...OPINIONS[test.data.decision]}>{test.data.reason}</Notice>}
    </Row>
  );
}
