import { useQuery } from "@tanstack/react-query";
import { GitPullRequest, Webhook } from "lucide-react";
import { Link } from "react-router";
import { toast } from "sonner";
import type { Repository } from "@/api/types";
import { useCan } from "@/features/auth/me";
import { rich, t, translateProblem } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Checkbox, CheckboxGroup } from "@/ui/Checkbox";
import { Form, type FormValues, SelectField } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { CARD, List, Row, Section } from "@/ui/Page";
import { TimeAgo } from "@/ui/TimeAgo";
import { hostsQuery, type Tie, tieQuery, useRenewWebhook, useSetTie } from "./api";
import { HowToStart } from "./HowToStart";
import { PasteWebhook } from "./PasteWebhook";

export function RepoHost({ repo }: { repo: Repository }) {
  const canEdit = useCan("administer");
  return (
    <Section
      title={t("Git host")}
      description={t("Where its pull requests are opened, and its issues start runs.")}
    >
      <Loaded query={useQuery(tieQuery(repo.id))}>
        {(tie) => (
          <>
            {tie && <TieRows repoId={repo.id} tie={tie} canEdit={canEdit} />}
            {canEdit ? (
              <TieForm repoId={repo.id} tie={tie} />
            ) : (
              <Notice>{t("Only the tenant's admins choose a repository's git host.")}</Notice>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function TieRows({ repoId, tie, canEdit }: { repoId: string; tie: Tie; canEdit: boolean }) {
  const { webhook } = tie;
  const renew = useRenewWebhook(repoId);
  const setUp = () =>
    renew.mutate(undefined, {
      onSuccess: (made) => made?.webhook.registered && toast.success(t("The webhook is set up.")),
    });
  return (
    <List empty={null}>
      <Row
        icon={GitPullRequest}
        title={
          <a href={tie.url} target="_blank" rel="noreferrer" className="hover:underline">
            {tie.path}
          </a>
        }
        badges={<Badge>{tie.name}</Badge>}
      >
        <HowToStart account={tie.account_name} label={tie.label} />
      </Row>
      <Row
        icon={Webhook}
        title={t("Webhook")}
        badges={
          webhook.working ? (
            <Badge tone="good">{t("Receiving")}</Badge>
          ) : webhook.registered ? (
            <Badge>{t("Registered")}</Badge>
          ) : (
            <Badge tone="warn">{t("To be added by hand")}</Badge>
          )
        }
        detail={webhook.url}
        actions={
          canEdit && (
            <Button size="sm" busy={renew.isPending} onClick={setUp}>
              {t("Set up with a new secret")}
            </Button>
          )
        }
      >
        <ErrorNotice error={renew.error} />
        {webhook.problem && !webhook.working && (
          <p className="text-sm text-muted wrap-anywhere">{translateProblem(webhook.problem)}</p>
        )}
        {webhook.wrongly_signed_at && (
          <Notice tone="warn">
            {t("A delivery with a wrong signature was refused.")}{" "}
            <TimeAgo time={webhook.wrongly_signed_at} className="text-muted" />
          </Notice>
        )}
        {renew.data?.webhook.secret && <PasteWebhook tie={renew.data} onClose={renew.reset} />}
      </Row>
    </List>
  );
}

function TieForm({ repoId, tie }: { repoId: string; tie: Tie | null }) {
  const save = useSetTie(repoId);
  const submit = (values: FormValues) =>
    save.mutate(
      {
        git_host_id: values.text("git_host_id") || null,
        fix_pipelines: values.list("fix_pipelines").length > 0,
      },
      { onSuccess: () => toast.success(t("Saved")) },
    );
  const manage = rich("Hosts are added under <link>Integrations</link>.", {
    link: (words) => (
      <Link to="/settings/integrations" className="link underline">
        {words}
      </Link>
    ),
  });
  return (
    <Loaded query={useQuery(hostsQuery)}>
      {(hosts) => (
        <div className={`${CARD} p-4`}>
          <Form
            error={save.error}
            onSubmit={submit}
            actions={
              <Button type="submit" variant="primary" busy={save.isPending}>
                {t("Save")}
              </Button>
            }
          >
            <SelectField
              name="git_host_id"
              label={t("The host that it is on")}
              hint={manage}
              defaultValue={tie?.git_host_id}
            >
              <option value="">{t("None")}</option>
              {hosts.map((host) => (
                <option key={host.id} value={host.id}>
                  {host.name}
                </option>
              ))}
            </SelectField>
            <CheckboxGroup
              label={t("Pipelines")}
              hint={t(
                "As the linked member who pushed, and at most three times a day on a branch. The end of the log goes to the model.",
              )}
            >
              <Checkbox name="fix_pipelines" defaultChecked={tie?.fix_pipelines}>
                {t("A failed pipeline starts a fix")}
              </Checkbox>
            </CheckboxGroup>
          </Form>
        </div>
      )}
    </Loaded>
  );
}
