import type { ComponentType } from "react";
import { ChatPanel } from "@/features/chat/ChatPanel";
import { HostsPanel } from "@/features/hosts/HostsPanel";
import { LinkedAccounts } from "@/features/linking/LinkedAccounts";
import { WebhooksPanel } from "@/features/webhooks/WebhooksPanel";
import { t } from "@/i18n";
import { Page } from "@/ui/Page";
import { PageTabs, useTab } from "@/ui/PageTabs";

type Tab = { name: string; label: string; Panel: ComponentType };

const TABS: [Tab, ...Tab[]] = [
  { name: "hosts", label: t("Git hosts"), Panel: HostsPanel },
  { name: "chat", label: t("Chat"), Panel: ChatPanel },
  { name: "accounts", label: t("Linked accounts"), Panel: () => <LinkedAccounts everyones /> },
  { name: "webhooks", label: t("Webhooks"), Panel: WebhooksPanel },
];

export function IntegrationsPage() {
  const tab = useTab(TABS);
  return (
    <Page
      title={t("Integrations")}
      description={t("Where runs can start, and who hears of them. Each still ends in a review.")}
    >
      <PageTabs label={t("Integrations")} tabs={TABS} current={tab} />
      <tab.Panel />
    </Page>
  );
}
