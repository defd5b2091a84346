import type { ComponentType } from "react";
import { ChatPanel } from "@/features/chat/ChatPanel";
import { HostsPanel } from "@/features/hosts/HostsPanel";
import { t } from "@/i18n";
import { Page } from "@/ui/Page";
import { PageTabs, useTab } from "@/ui/PageTabs";

type Tab = { name: string; label: string; Panel: ComponentType };

const TABS: [Tab, ...Tab[]] = [
  { name: "hosts", label: t("Git hosts"), Panel: HostsPanel },
  { name: "chat", label: t("Chat"), Panel: ChatPanel },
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
