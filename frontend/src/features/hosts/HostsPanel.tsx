import { useQuery } from "@tanstack/react-query";
import { GitPullRequest, Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { DeliveriesDialog } from "@/features/integrations/DeliveriesDialog";
import { ConnectRepoDialog } from "@/features/repos/ConnectRepo";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { type GitHost, hostsQuery, useRemoveHost } from "./api";
import { AddHostDialog, EditHostDialog } from "./HostDialogs";
import { HowToStart } from "./HowToStart";
import { KINDS } from "./kinds";

export function HostsPanel() {
  const [adding, setAdding] = useState(false);
  const empty = (
    <EmptyState icon={GitPullRequest} title={t("No git hosts")}>
      {t("Add GitHub, GitLab, Gitea or Forgejo, and an issue can become a pull request.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("Git hosts")}
      description={t(
        "Issues, reviews and failed pipelines start runs. Commits open pull requests.",
      )}
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {t("Add a git host")}
        </Button>
      }
    >
      <Loaded query={useQuery(hostsQuery)}>
        {(hosts) => (
          <List empty={empty}>
            {hosts.map((host) => (
              <HostRow key={host.id} host={host} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <AddHostDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function HostRow({ host }: { host: GitHost }) {
  const { id, name } = host;
  const [open, setOpen] = useState<"edit" | "connect" | "deliveries">();
  const close = () => setOpen(undefined);
  const remove = useRemoveHost(id);
  return (
    <Row
      icon={GitPullRequest}
      title={name}
      badges={name !== KINDS[host.kind].label && <Badge>{KINDS[host.kind].label}</Badge>}
      detail={host.url}
      actions={
        <>
          <Button size="sm" onClick={() => setOpen("connect")}>
            {t("Pick a repository")}
          </Button>
          <Button size="sm" onClick={() => setOpen("deliveries")}>
            {t("Deliveries")}
          </Button>
          <IconButton
            label={t("Edit {name}", { name })}
            icon={Pencil}
            onClick={() => setOpen("edit")}
          />
          <RemoveButton
            name={name}
            consequence={t(
              "Its webhooks and linked accounts go. Its repositories stay, and keep the token until you revoke it.",
            )}
            action={remove}
          />
        </>
      }
    >
      {host.token_refused_at ? (
        <Notice
          tone="warn"
          action={
            <Button size="sm" onClick={() => setOpen("edit")}>
              {t("Replace the token")}
            </Button>
          }
        >
          {t("The host refuses the token. It has expired, or was revoked.")}
        </Notice>
      ) : (
        <HowToStart account={host.account_name} label={host.label} />
      )}
      {open === "edit" && <EditHostDialog host={host} onClose={close} />}
      {open === "connect" && <ConnectRepoDialog from={id} onClose={close} />}
      {open === "deliveries" && (
        <DeliveriesDialog
          route="/api/git-hosts/{id}/deliveries"
          source={host}
          advice={t(
            "Push to a connected repository. If that does not show here, check its webhook.",
          )}
          onClose={close}
        />
      )}
    </Row>
  );
}
